id: baccarat-banker-natural
title: Only the player's natural ends the coup
topic: Card games
symptom: The player draws against a banker who was dealt 8 or 9, and sometimes wins.
root_cause: The test for a natural looks at the player's hand alone.
why_it_matters: >-
  The banker stands on 8 and 9 anyway, so the banker side of the table looks right while hands that
  were already lost get another card.
scope: A constructed example. It covers the drawing rules of a single coup, not bets or commission.
contract: baccarat-coup
fixtures:
  - {name: player natural, input: [[4C, 4D], [2H, 3S], [5C, 6D]], expected: [8, 5, player, 0]}
  - {name: banker natural 8, input: [[2C, 3D], [3H, 5S], [4C, 7D]], expected: [5, 8, banker, 0]}
  - {name: banker natural 9, input: [[KC, 2D], [9H, QS], [7C, 5D]], expected: [2, 9, banker, 0]}
  - name: natural from two nines
    input: [[AC, 3D], [9H, 9S], [5C, 2D]]
    expected: [4, 8, banker, 0]
  - name: banker natural against 7
    input: [[3C, 4D], [8H, KS], [2C, 6D]]
    expected: [7, 8, banker, 0]
  - {name: banker sum of 13, input: [[AC, 4D], [7H, 6S], [3C, 2D]], expected: [8, 5, player, 2]}
  - {name: banker sum of 10, input: [[KC, 6D], [5H, 5S], [9C, 4D]], expected: [6, 9, banker, 1]}
  - {name: no natural, input: [[2C, 3D], [3H, 4S], [4C, 6D]], expected: [9, 7, player, 1]}
stages:
  failing:
    edit:
      - old: " or total(banker) >= 8"
        new: ""
  unsuccessful:
    note: >-
      The banker's cards are now added up too, but the tens digit is kept, so 7 and 6 pass for a
      natural.
    edit:
      - old: "total(banker) >= 8"
        new: "sum(banker) >= 8"
  repaired:
    note: End the coup when either hand's total, which is the last digit of its sum, is 8 or 9.
    file: repair.py
