id: FA-81936
title: The low ace lands one bit short of the two
topic: Card games
symptom: A hand whose only straight is the wheel scores 0.
root_cause: >-
  The low ace is given position 0 in the mask. The two has position 2, so a hole at position 1
  keeps the ace from joining the run.
why_it_matters: >-
  About one random hand in five hundred is affected: few enough to slip through casual testing, and
  each of them can lose a pot that it should win.
scope: >-
  A constructed example of one fault in finding straights. Other kinds of hand, and the ranking of
  one hand against another, are left out.
origin: {source: Failure Map, id: FA-81936}
contract: poker-straight
fixtures:
  "1":
    - {name: wheel in seven, input: [Ah, 2d, 3c, 4s, 5h, Kd, Kc], expected: 5}
    - {name: broadway, input: [Th, Jd, Qc, Ks, Ah, 2c, 2d], expected: 14}
    - {name: six-high over wheel, input: [Ah, 2d, 3c, 4s, 5h, 6d, Jc], expected: 6}
    - {name: four-straight only, input: [9h, Td, Jc, Qs, 2h, 2d, 3c], expected: 0}
    - {name: paired straight, input: [5h, 5d, 6c, 7s, 8h, 9d, Kc], expected: 9}
    - {name: trips inside straight, input: [5h, 5d, 5c, 6s, 7h, 8d, 9c], expected: 9}
    - {name: wheel without king, input: [Ah, 2d, 3c, 4s, 5h, 9d, Jc], expected: 5}
    - {name: king with low run, input: [Kh, 2d, 3c, 4s, 5h, 9d], expected: 0}
  "2":
    - {name: wheel in seven, input: [Ah, 2d, 3c, 4s, 5h, Kd, Kc], expected: 5}
    - {name: paired straight, input: [5h, 5d, 6c, 7s, 8h, 9d, Kc], expected: 9}
    - {name: trips inside straight, input: [5h, 5d, 5c, 6s, 7h, 8d, 9c], expected: 9}
    - {name: no straight, input: [2h, 5d, 7c, 9s, Jh, Kd, Ac], expected: 0}
    - {name: seven-card long straight, input: [4h, 5d, 6c, 7s, 8h, 9d, Tc], expected: 10}
    - {name: gap straight, input: [2h, 3d, 4c, 6s, 7h, 8d, 9c], expected: 0}
    - {name: wheel without king, input: [Ah, 2d, 3c, 4s, 5h, 9d, Jc], expected: 5}
    - {name: king with low run, input: [Kh, 2d, 3c, 4s, 5h, 9d], expected: 0}
  "3":
    - {name: wheel in seven, input: [Ah, 2d, 3c, 4s, 5h, Kd, Kc], expected: 5}
    - {name: seven-card long straight, input: [4h, 5d, 6c, 7s, 8h, 9d, Tc], expected: 10}
    - {name: gap straight, input: [2h, 3d, 4c, 6s, 7h, 8d, 9c], expected: 0}
    - {name: five cards straight, input: [6h, 7d, 8c, 9s, Th], expected: 10}
    - {name: ace-king-queen-jack only, input: [Ah, Kd, Qc, Js, 9h], expected: 0}
    - {name: pair of fours with straight, input: [3h, 4d, 4c, 5s, 6h, 7d, Ac], expected: 7}
    - {name: wheel without king, input: [Ah, 2d, 3c, 4s, 5h, 9d, Jc], expected: 5}
    - {name: king with low run, input: [Kh, 2d, 3c, 4s, 5h, 9d], expected: 0}
  "4":
    - {name: wheel in seven, input: [Ah, 2d, 3c, 4s, 5h, Kd, Kc], expected: 5}
    - {name: ace-king-queen-jack only, input: [Ah, Kd, Qc, Js, 9h], expected: 0}
    - {name: pair of fours with straight, input: [3h, 4d, 4c, 5s, 6h, 7d, Ac], expected: 7}
    - {name: two pair inside straight, input: [8h, 8d, 9c, 9s, Th, Jd, Qc], expected: 12}
    - {name: king-high straight, input: [9h, Td, Jc, Qs, Kh, 3d, 2c], expected: 13}
    - {name: wheel without king, input: [Ah, 2d, 3c, 4s, 5h, 9d, Jc], expected: 5}
    - {name: king with low run, input: [Kh, 2d, 3c, 4s, 5h, 9d], expected: 0}
    - {name: no straight low cards, input: [2h, 3d, 4c, 8s, 9h, Qd, Qc], expected: 0}
  "5":
    - {name: wheel in seven, input: [Ah, 2d, 3c, 4s, 5h, Kd, Kc], expected: 5}
    - {name: broadway, input: [Th, Jd, Qc, Ks, Ah, 2c, 2d], expected: 14}
    - {name: six-high over wheel, input: [Ah, 2d, 3c, 4s, 5h, 6d, Jc], expected: 6}
    - {name: four-straight only, input: [9h, Td, Jc, Qs, 2h, 2d, 3c], expected: 0}
    - {name: king-high straight, input: [9h, Td, Jc, Qs, Kh, 3d, 2c], expected: 13}
    - {name: wheel without king, input: [Ah, 2d, 3c, 4s, 5h, 9d, Jc], expected: 5}
    - {name: king with low run, input: [Kh, 2d, 3c, 4s, 5h, 9d], expected: 0}
    - {name: no straight low cards, input: [2h, 3d, 4c, 8s, 9h, Qd, Qc], expected: 0}
stages:
  failing:
    edit: [{old: "LOW_ACE = 1", new: "LOW_ACE = 0"}]
    recorded:
      "1":
        wheel in seven: {value: 0}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        wheel without king: {value: 0}
        king with low run: {value: 0}
      "2":
        wheel in seven: {value: 0}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        no straight: {value: 0}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        wheel without king: {value: 0}
        king with low run: {value: 0}
      "3":
        wheel in seven: {value: 0}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        five cards straight: {value: 10}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        wheel without king: {value: 0}
        king with low run: {value: 0}
      "4":
        wheel in seven: {value: 0}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        two pair inside straight: {value: 12}
        king-high straight: {value: 13}
        wheel without king: {value: 0}
        king with low run: {value: 0}
        no straight low cards: {value: 0}
      "5":
        wheel in seven: {value: 0}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        king-high straight: {value: 13}
        wheel without king: {value: 0}
        king with low run: {value: 0}
        no straight low cards: {value: 0}
  unsuccessful:
    note: >-
      The low position is now right, but it is filled when position 13 is set, and that is the
      king's. K-2-3-4-5 becomes a straight, and a wheel counts only with a king beside it.
    edit: [{old: '(1 << RANKS["A"])', new: "(1 << 13)"}]
    recorded:
      "1":
        wheel in seven: {value: 5}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        wheel without king: {value: 0}
        king with low run: {value: 5}
      "2":
        wheel in seven: {value: 5}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        no straight: {value: 0}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        wheel without king: {value: 0}
        king with low run: {value: 5}
      "3":
        wheel in seven: {value: 5}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        five cards straight: {value: 10}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        wheel without king: {value: 0}
        king with low run: {value: 5}
      "4":
        wheel in seven: {value: 5}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        two pair inside straight: {value: 12}
        king-high straight: {value: 13}
        wheel without king: {value: 0}
        king with low run: {value: 5}
        no straight low cards: {value: 0}
      "5":
        wheel in seven: {value: 5}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        king-high straight: {value: 13}
        wheel without king: {value: 0}
        king with low run: {value: 5}
        no straight low cards: {value: 0}
  repaired:
    note: A hand with an ace also gets position 1, directly below the two.
    file: repair.py
    recorded:
      "1":
        wheel in seven: {value: 5}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        wheel without king: {value: 5}
        king with low run: {value: 0}
      "2":
        wheel in seven: {value: 5}
        paired straight: {value: 9}
        trips inside straight: {value: 9}
        no straight: {value: 0}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        wheel without king: {value: 5}
        king with low run: {value: 0}
      "3":
        wheel in seven: {value: 5}
        seven-card long straight: {value: 10}
        gap straight: {value: 0}
        five cards straight: {value: 10}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        wheel without king: {value: 5}
        king with low run: {value: 0}
      "4":
        wheel in seven: {value: 5}
        ace-king-queen-jack only: {value: 0}
        pair of fours with straight: {value: 7}
        two pair inside straight: {value: 12}
        king-high straight: {value: 13}
        wheel without king: {value: 5}
        king with low run: {value: 0}
        no straight low cards: {value: 0}
      "5":
        wheel in seven: {value: 5}
        broadway: {value: 14}
        six-high over wheel: {value: 6}
        four-straight only: {value: 0}
        king-high straight: {value: 13}
        wheel without king: {value: 5}
        king with low run: {value: 0}
        no straight low cards: {value: 0}
