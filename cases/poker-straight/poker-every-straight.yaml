id: poker-every-straight
title: All ten straights, and the hands that just miss one
topic: Card games
scope: >-
  Constructed examples. Each straight alone, each with a rank taken out, and the runs that turn the
  corner at the ace.
contract: poker-straight
fixtures:
  straights:
    - {name: A-2-3-4-5, input: [Ac, 2d, 3h, 4s, 5c], expected: 5}
    - {name: 2-3-4-5-6, input: [2c, 3d, 4h, 5s, 6c], expected: 6}
    - {name: 3-4-5-6-7, input: [3c, 4d, 5h, 6s, 7c], expected: 7}
    - {name: 4-5-6-7-8, input: [4c, 5d, 6h, 7s, 8c], expected: 8}
    - {name: 5-6-7-8-9, input: [5c, 6d, 7h, 8s, 9c], expected: 9}
    - {name: 6-7-8-9-T, input: [6c, 7d, 8h, 9s, Tc], expected: 10}
    - {name: 7-8-9-T-J, input: [7c, 8d, 9h, Ts, Jc], expected: 11}
    - {name: 8-9-T-J-Q, input: [8c, 9d, Th, Js, Qc], expected: 12}
    - {name: 9-T-J-Q-K, input: [9c, Td, Jh, Qs, Kc], expected: 13}
    - {name: T-J-Q-K-A, input: [Tc, Jd, Qh, Ks, Ac], expected: 14}
    - {name: wheel in descending order, input: [5c, 4d, 3h, 2s, Ac], expected: 5}
    - {name: shuffled run of seven, input: [9c, Jd, 6h, Qs, 8c, Td, 7h], expected: 12}
  near-misses:
    - {name: A-2-3-4-5 without the 2, input: [Ac, 3d, 4h, 5s, 5c], expected: 0}
    - {name: A-2-3-4-5 without the 3, input: [Ac, 2d, 4h, 5s, 5c], expected: 0}
    - {name: A-2-3-4-5 without the 4, input: [Ac, 2d, 3h, 5s, 5c], expected: 0}
    - {name: A-2-3-4-5 without the 5, input: [Ac, 2d, 3h, 4s, 4c], expected: 0}
    - {name: 2-3-4-5-6 without the 3, input: [2c, 4d, 5h, 6s, 6c], expected: 0}
    - {name: 2-3-4-5-6 without the 4, input: [2c, 3d, 5h, 6s, 6c], expected: 0}
    - {name: 2-3-4-5-6 without the 5, input: [2c, 3d, 4h, 6s, 6c], expected: 0}
    - {name: 2-3-4-5-6 without the 6, input: [2c, 3d, 4h, 5s, 5c], expected: 0}
    - {name: 3-4-5-6-7 without the 4, input: [3c, 5d, 6h, 7s, 7c], expected: 0}
    - {name: 3-4-5-6-7 without the 5, input: [3c, 4d, 6h, 7s, 7c], expected: 0}
    - {name: 3-4-5-6-7 without the 6, input: [3c, 4d, 5h, 7s, 7c], expected: 0}
    - {name: 3-4-5-6-7 without the 7, input: [3c, 4d, 5h, 6s, 6c], expected: 0}
    - {name: 4-5-6-7-8 without the 5, input: [4c, 6d, 7h, 8s, 8c], expected: 0}
    - {name: 4-5-6-7-8 without the 6, input: [4c, 5d, 7h, 8s, 8c], expected: 0}
    - {name: 4-5-6-7-8 without the 7, input: [4c, 5d, 6h, 8s, 8c], expected: 0}
    - {name: 4-5-6-7-8 without the 8, input: [4c, 5d, 6h, 7s, 7c], expected: 0}
    - {name: 5-6-7-8-9 without the 6, input: [5c, 7d, 8h, 9s, 9c], expected: 0}
    - {name: 5-6-7-8-9 without the 7, input: [5c, 6d, 8h, 9s, 9c], expected: 0}
    - {name: 5-6-7-8-9 without the 8, input: [5c, 6d, 7h, 9s, 9c], expected: 0}
    - {name: 5-6-7-8-9 without the 9, input: [5c, 6d, 7h, 8s, 8c], expected: 0}
    - {name: 6-7-8-9-T without the 7, input: [6c, 8d, 9h, Ts, Tc], expected: 0}
    - {name: 6-7-8-9-T without the 8, input: [6c, 7d, 9h, Ts, Tc], expected: 0}
    - {name: 6-7-8-9-T without the 9, input: [6c, 7d, 8h, Ts, Tc], expected: 0}
    - {name: 6-7-8-9-T without the T, input: [6c, 7d, 8h, 9s, 9c], expected: 0}
    - {name: 7-8-9-T-J without the 8, input: [7c, 9d, Th, Js, Jc], expected: 0}
    - {name: 7-8-9-T-J without the 9, input: [7c, 8d, Th, Js, Jc], expected: 0}
    - {name: 7-8-9-T-J without the T, input: [7c, 8d, 9h, Js, Jc], expected: 0}
    - {name: 7-8-9-T-J without the J, input: [7c, 8d, 9h, Ts, Tc], expected: 0}
    - {name: 8-9-T-J-Q without the 9, input: [8c, Td, Jh, Qs, Qc], expected: 0}
    - {name: 8-9-T-J-Q without the T, input: [8c, 9d, Jh, Qs, Qc], expected: 0}
    - {name: 8-9-T-J-Q without the J, input: [8c, 9d, Th, Qs, Qc], expected: 0}
    - {name: 8-9-T-J-Q without the Q, input: [8c, 9d, Th, Js, Jc], expected: 0}
    - {name: 9-T-J-Q-K without the T, input: [9c, Jd, Qh, Ks, Kc], expected: 0}
    - {name: 9-T-J-Q-K without the J, input: [9c, Td, Qh, Ks, Kc], expected: 0}
    - {name: 9-T-J-Q-K without the Q, input: [9c, Td, Jh, Ks, Kc], expected: 0}
    - {name: 9-T-J-Q-K without the K, input: [9c, Td, Jh, Qs, Qc], expected: 0}
    - {name: T-J-Q-K-A without the T, input: [Jc, Qd, Kh, As, Ac], expected: 0}
    - {name: T-J-Q-K-A without the J, input: [Tc, Qd, Kh, As, Ac], expected: 0}
    - {name: T-J-Q-K-A without the Q, input: [Tc, Jd, Kh, As, Ac], expected: 0}
    - {name: T-J-Q-K-A without the K, input: [Tc, Jd, Qh, As, Ac], expected: 0}
    - {name: T-J-Q-K-A without the A, input: [Tc, Jd, Qh, Ks, Kc], expected: 0}
    - {name: 7 below 2-3-4-5, input: [7c, 2d, 3h, 4s, 5c], expected: 0}
    - {name: 8 below 2-3-4-5, input: [8c, 2d, 3h, 4s, 5c], expected: 0}
    - {name: 9 below 2-3-4-5, input: [9c, 2d, 3h, 4s, 5c], expected: 0}
    - {name: T below 2-3-4-5, input: [Tc, 2d, 3h, 4s, 5c], expected: 0}
    - {name: J below 2-3-4-5, input: [Jc, 2d, 3h, 4s, 5c], expected: 0}
    - {name: Q below 2-3-4-5, input: [Qc, 2d, 3h, 4s, 5c], expected: 0}
    - {name: K below 2-3-4-5, input: [Kc, 2d, 3h, 4s, 5c], expected: 0}
    - {name: J-Q-K-A-2 through the ace, input: [Jc, Qd, Kh, As, 2c], expected: 0}
    - {name: Q-K-A-2-3 through the ace, input: [Qc, Kd, Ah, 2s, 3c], expected: 0}
    - {name: K-A-2-3-4 through the ace, input: [Kc, Ad, 2h, 3s, 4c], expected: 0}
