id: poker-lowest-straight
title: The first straight found is the lowest
topic: Card games
symptom: A-2-3-4-5-6 scores 5, and any run of six or seven ranks scores too little.
root_cause: The search climbs from the wheel and takes its first match.
why_it_matters: >-
  Five cards hold at most one straight, so the fault appears only when the code is reused for seven,
  as pots split that should be won.
scope: A constructed example. It covers straights only, not the other kinds of hand.
contract: poker-straight
fixtures:
  - {name: one straight, input: [5c, 6d, 7h, 8s, 9c], expected: 9}
  - {name: wheel alone, input: [Ac, 2d, 3h, 4s, 5c], expected: 5}
  - {name: six above the wheel, input: [Ac, 2d, 3h, 4s, 5c, 6d], expected: 6}
  - {name: seven above the wheel, input: [Ac, 2d, 3h, 4s, 5c, 6d, 7h], expected: 7}
  - {name: run of six, input: [4c, 5d, 6h, 7s, 8c, 9d, Kh], expected: 9}
  - {name: run of seven up to the ace, input: [8c, 9d, Th, Js, Qc, Kd, Ah], expected: 14}
  - {name: run broken in the middle, input: [2c, 3d, 4h, 6s, 7c, 8d, 9h], expected: 0}
stages:
  failing:
    edit:
      - old: "max(tops, default=0)"
        new: "next(iter(tops), 0)"
  unsuccessful:
    note: >-
      The reported hand held a wheel, so the wheel is tried last. The other nine straights are still
      tried from the bottom.
    edit:
      - old: "range(5, 15)"
        new: "[*range(6, 15), 5]"
      - old: "max(tops, default=0)"
        new: "next(iter(tops), 0)"
  repaired:
    note: Take the highest of all the straights in the hand.
    file: repair.py
