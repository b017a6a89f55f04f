id: poker-spare-cards
title: A spare card hides the straight
topic: Card games
symptom: A straight is found only if the hand has no other rank, and never if it uses an ace.
root_cause: >-
  The whole mask is compared with the straight's five bits, as if every other bit were clear. An ace
  always sets two.
why_it_matters: >-
  Equality in place of a subset test is a common slip with bit flags, and it passes any test whose
  input sets only the flags in question.
scope: A constructed example. It covers straights only, not the other kinds of hand.
contract: poker-straight
fixtures:
  - {name: five cards, input: [5c, 6d, 7h, 8s, 9c], expected: 9}
  - {name: spare card paired, input: [5c, 6d, 7h, 8s, 9c, 9d], expected: 9}
  - {name: spare cards below, input: [2c, 3d, 7h, 8s, 9c, Td, Jh], expected: 11}
  - {name: spare card above, input: [3c, 4d, 5h, 6s, 7c, Kd], expected: 7}
  - {name: spare cards on both sides, input: [2c, 6d, 7h, 8s, 9c, Td, Qh], expected: 10}
  - {name: ace high, input: [Tc, Jd, Qh, Ks, Ac], expected: 14}
  - {name: wheel, input: [Ac, 2d, 3h, 4s, 5c], expected: 5}
  - {name: four in a row, input: [5c, 6d, 7h, 8s, Jc, Qd], expected: 0}
stages:
  failing:
    edit:
      - old: "(held >> bottom) & FIVE_IN_A_ROW == FIVE_IN_A_ROW"
        new: "held == FIVE_IN_A_ROW << bottom"
  unsuccessful:
    note: >-
      Shifting the mask down discards the spare ranks below the straight. Those above it still spoil
      the comparison.
    edit:
      - old: "(held >> bottom) & FIVE_IN_A_ROW =="
        new: "held >> bottom =="
  repaired:
    note: Cut out the five bits in question before comparing.
    file: repair.py
