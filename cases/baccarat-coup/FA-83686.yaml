id: FA-83686
title: The banker answers the player's total, not the third card
topic: Card games
symptom: >-
  After the player draws, a banker on 3 to 6 sometimes stands where the rules give a card, and
  sometimes takes one where they do not.
root_cause: >-
  The banker's rule is handed the total of the player's three cards, where it needs the value of
  the card just drawn.
why_it_matters: >-
  Nobody at the table chooses a move in baccarat, so a wrong drawing rule changes who is paid, and
  every coup still looks plausible.
scope: >-
  A constructed example of one fault in the drawing rules of a single coup. Bets, commission and
  the handling of the shoe are left out.
origin: {source: Failure Map, id: FA-83686}
contract: baccarat-coup
fixtures:
  "1":
    - {name: coup case 0, input: [[6C, 8D], [3H, TS], [9D, QS]], expected: [3, 3, tie, 2]}
    - {name: coup case 1, input: [[JD, 4H], [QC, 8D], [TS, 7H]], expected: [4, 8, banker, 0]}
    - {name: coup case 2, input: [[2H, 8C], [7C, JS], [2C, 7D]], expected: [2, 7, banker, 1]}
    - {name: coup case 3, input: [[2C, 9D], [7C, JH], [2S, 8H]], expected: [3, 7, banker, 1]}
    - {name: coup case 4, input: [[5C, 3C], [TC, 5H], [AC, TH]], expected: [8, 5, player, 0]}
    - {name: coup case 5, input: [[7C, 2C], [6H, 3S], [AH, 5S]], expected: [9, 9, tie, 0]}
    - {name: coup case 6, input: [[3H, TD], [QS, 5C], [5D, AD]], expected: [8, 6, player, 2]}
    - {name: coup case 7, input: [[4S, 9H], [TS, 4H], [KH, 9S]], expected: [3, 4, banker, 1]}
  "2":
    - {name: coup case 0, input: [[6S, QD], [6C, 7D], [7S, 4D]], expected: [6, 0, player, 1]}
    - {name: coup case 1, input: [[7H, 3D], [JS, JH], [6H, AC]], expected: [6, 1, player, 2]}
    - {name: coup case 2, input: [[2S, 2C], [AS, 7D], [2H, 9H]], expected: [4, 8, banker, 0]}
    - {name: coup case 3, input: [[KC, 6H], [9D, QS], [2C, KD]], expected: [6, 9, banker, 0]}
    - {name: coup case 4, input: [[5S, 6C], [6S, 3S], [KC, KH]], expected: [1, 9, banker, 0]}
    - {name: coup case 5, input: [[9C, 2H], [JC, JS], [TH, QC]], expected: [1, 0, player, 2]}
    - {name: coup case 6, input: [[AH, TS], [3D, 2D], [7C, KC]], expected: [8, 5, player, 2]}
    - {name: coup case 7, input: [[QC, 5S], [QS, 5H], [8S, JC]], expected: [3, 5, banker, 1]}
  "3":
    - {name: coup case 0, input: [[4C, 5S], [6S, 4H], [QC, 3C]], expected: [9, 0, player, 0]}
    - {name: coup case 1, input: [[5H, 2C], [TD, 6C], [7S, KC]], expected: [7, 6, player, 0]}
    - {name: coup case 2, input: [[2C, 4D], [8D, 3H], [KS, 6C]], expected: [6, 1, player, 1]}
    - {name: coup case 3, input: [[6S, QD], [8H, 9D], [3S, TD]], expected: [6, 7, banker, 0]}
    - {name: coup case 4, input: [[3H, TD], [QS, 5C], [5D, AD]], expected: [8, 6, player, 2]}
    - {name: coup case 5, input: [[6S, JS], [4D, 6D], [2C, KD]], expected: [6, 2, player, 1]}
    - {name: coup case 6, input: [[5D, JS], [9H, 6D], [QH, QS]], expected: [5, 5, tie, 1]}
    - {name: coup case 7, input: [[7D, 6C], [8C, 8D], [6S, 7S]], expected: [9, 3, player, 2]}
  "4":
    - {name: coup case 0, input: [[8D, TH], [QS, 9S], [3S, 9H]], expected: [8, 9, banker, 0]}
    - {name: coup case 1, input: [[AS, 5H], [5D, 9D], [7S, 5S]], expected: [6, 1, player, 1]}
    - {name: coup case 2, input: [[7C, JD], [2H, KC], [JS, AS]], expected: [7, 2, player, 1]}
    - {name: coup case 3, input: [[TH, 8C], [2C, 7H], [JH, 4D]], expected: [8, 9, banker, 0]}
    - {name: coup case 4, input: [[TC, 5D], [JC, 7S], [7C, 4C]], expected: [2, 7, banker, 1]}
    - {name: coup case 5, input: [[AS, 5H], [6C, 8C], [7D, 9S]], expected: [6, 1, player, 1]}
    - {name: coup case 6, input: [[4H, AH], [8S, 6C], [9D, 7S]], expected: [4, 4, tie, 1]}
    - {name: coup case 7, input: [[2S, 3H], [4C, 2D], [6C, 5S]], expected: [1, 1, tie, 2]}
  "5":
    - {name: coup case 0, input: [[5S, JS], [KH, TC], [4C, 9S]], expected: [9, 9, tie, 2]}
    - {name: coup case 1, input: [[9H, 9S], [TS, 4S], [TD, TC]], expected: [8, 4, player, 0]}
    - {name: coup case 2, input: [[9D, 9S], [2S, 6D], [6S, 4C]], expected: [8, 8, tie, 0]}
    - {name: coup case 3, input: [[2S, 9H], [7H, AS], [AH, 5H]], expected: [1, 8, banker, 0]}
    - {name: coup case 4, input: [[2C, 6H], [3D, TH], [QD, KS]], expected: [8, 3, player, 0]}
    - {name: coup case 5, input: [[2S, 2H], [3C, 9D], [KH, 6C]], expected: [4, 8, banker, 2]}
    - {name: coup case 6, input: [[4H, 8C], [3D, AS], [QH, QS]], expected: [2, 4, banker, 1]}
    - {name: coup case 7, input: [[5S, TS], [8D, 8C], [2H, QS]], expected: [7, 6, player, 1]}
stages:
  failing:
    edit: [{old: "player[-1])", new: "total(player))"}]
    recorded:
      "1":
        coup case 0: {value: [3, 3, tie, 2]}
        coup case 1: {value: [4, 8, banker, 0]}
        coup case 2: {value: [2, 7, banker, 1]}
        coup case 3: {value: [3, 7, banker, 1]}
        coup case 4: {value: [8, 5, player, 0]}
        coup case 5: {value: [9, 9, tie, 0]}
        coup case 6: {value: [8, 5, player, 1]}
        coup case 7: {value: [3, 3, tie, 2]}
      "2":
        coup case 0: {value: [6, 0, player, 1]}
        coup case 1: {value: [6, 1, player, 2]}
        coup case 2: {value: [4, 8, banker, 0]}
        coup case 3: {value: [6, 9, banker, 0]}
        coup case 4: {value: [1, 9, banker, 0]}
        coup case 5: {value: [1, 0, player, 2]}
        coup case 6: {value: [8, 5, player, 1]}
        coup case 7: {value: [3, 5, banker, 1]}
      "3":
        coup case 0: {value: [9, 0, player, 0]}
        coup case 1: {value: [7, 6, player, 0]}
        coup case 2: {value: [6, 1, player, 1]}
        coup case 3: {value: [6, 7, banker, 0]}
        coup case 4: {value: [8, 5, player, 1]}
        coup case 5: {value: [6, 2, player, 1]}
        coup case 6: {value: [5, 5, tie, 2]}
        coup case 7: {value: [9, 6, player, 1]}
      "4":
        coup case 0: {value: [8, 9, banker, 0]}
        coup case 1: {value: [6, 1, player, 1]}
        coup case 2: {value: [7, 2, player, 1]}
        coup case 3: {value: [8, 9, banker, 0]}
        coup case 4: {value: [2, 7, banker, 1]}
        coup case 5: {value: [6, 1, player, 1]}
        coup case 6: {value: [4, 1, player, 2]}
        coup case 7: {value: [1, 6, banker, 1]}
      "5":
        coup case 0: {value: [9, 9, tie, 2]}
        coup case 1: {value: [8, 4, player, 0]}
        coup case 2: {value: [8, 8, tie, 0]}
        coup case 3: {value: [1, 8, banker, 0]}
        coup case 4: {value: [8, 3, player, 0]}
        coup case 5: {value: [4, 8, banker, 2]}
        coup case 6: {value: [2, 4, banker, 2]}
        coup case 7: {value: [7, 6, player, 2]}
  unsuccessful:
    note: >-
      Taking the new card back out of the total leaves what the player started with, and the
      banker's rule does not ask for that either.
    edit: [{old: "player[-1])", new: "total(player[:2]))"}]
    recorded:
      "1":
        coup case 0: {value: [3, 3, tie, 2]}
        coup case 1: {value: [4, 8, banker, 0]}
        coup case 2: {value: [2, 7, banker, 1]}
        coup case 3: {value: [3, 7, banker, 1]}
        coup case 4: {value: [8, 5, player, 0]}
        coup case 5: {value: [9, 9, tie, 0]}
        coup case 6: {value: [8, 5, player, 1]}
        coup case 7: {value: [3, 3, tie, 2]}
      "2":
        coup case 0: {value: [6, 0, player, 1]}
        coup case 1: {value: [6, 1, player, 2]}
        coup case 2: {value: [4, 8, banker, 0]}
        coup case 3: {value: [6, 9, banker, 0]}
        coup case 4: {value: [1, 9, banker, 0]}
        coup case 5: {value: [1, 0, player, 2]}
        coup case 6: {value: [8, 5, player, 1]}
        coup case 7: {value: [3, 5, banker, 2]}
      "3":
        coup case 0: {value: [9, 0, player, 0]}
        coup case 1: {value: [7, 6, player, 0]}
        coup case 2: {value: [6, 1, player, 1]}
        coup case 3: {value: [6, 7, banker, 0]}
        coup case 4: {value: [8, 5, player, 1]}
        coup case 5: {value: [6, 2, player, 1]}
        coup case 6: {value: [5, 5, tie, 2]}
        coup case 7: {value: [9, 6, player, 1]}
      "4":
        coup case 0: {value: [8, 9, banker, 0]}
        coup case 1: {value: [6, 1, player, 1]}
        coup case 2: {value: [7, 2, player, 1]}
        coup case 3: {value: [8, 9, banker, 0]}
        coup case 4: {value: [2, 7, banker, 1]}
        coup case 5: {value: [6, 1, player, 1]}
        coup case 6: {value: [4, 1, player, 2]}
        coup case 7: {value: [1, 6, banker, 1]}
      "5":
        coup case 0: {value: [9, 9, tie, 2]}
        coup case 1: {value: [8, 4, player, 0]}
        coup case 2: {value: [8, 8, tie, 0]}
        coup case 3: {value: [1, 8, banker, 0]}
        coup case 4: {value: [8, 3, player, 0]}
        coup case 5: {value: [4, 8, banker, 2]}
        coup case 6: {value: [2, 4, banker, 2]}
        coup case 7: {value: [7, 6, player, 1]}
  repaired:
    note: Hand the banker's rule the points of the one card that the player drew.
    file: repair.py
    recorded:
      "1":
        coup case 0: {value: [3, 3, tie, 2]}
        coup case 1: {value: [4, 8, banker, 0]}
        coup case 2: {value: [2, 7, banker, 1]}
        coup case 3: {value: [3, 7, banker, 1]}
        coup case 4: {value: [8, 5, player, 0]}
        coup case 5: {value: [9, 9, tie, 0]}
        coup case 6: {value: [8, 6, player, 2]}
        coup case 7: {value: [3, 4, banker, 1]}
      "2":
        coup case 0: {value: [6, 0, player, 1]}
        coup case 1: {value: [6, 1, player, 2]}
        coup case 2: {value: [4, 8, banker, 0]}
        coup case 3: {value: [6, 9, banker, 0]}
        coup case 4: {value: [1, 9, banker, 0]}
        coup case 5: {value: [1, 0, player, 2]}
        coup case 6: {value: [8, 5, player, 2]}
        coup case 7: {value: [3, 5, banker, 1]}
      "3":
        coup case 0: {value: [9, 0, player, 0]}
        coup case 1: {value: [7, 6, player, 0]}
        coup case 2: {value: [6, 1, player, 1]}
        coup case 3: {value: [6, 7, banker, 0]}
        coup case 4: {value: [8, 6, player, 2]}
        coup case 5: {value: [6, 2, player, 1]}
        coup case 6: {value: [5, 5, tie, 1]}
        coup case 7: {value: [9, 3, player, 2]}
      "4":
        coup case 0: {value: [8, 9, banker, 0]}
        coup case 1: {value: [6, 1, player, 1]}
        coup case 2: {value: [7, 2, player, 1]}
        coup case 3: {value: [8, 9, banker, 0]}
        coup case 4: {value: [2, 7, banker, 1]}
        coup case 5: {value: [6, 1, player, 1]}
        coup case 6: {value: [4, 4, tie, 1]}
        coup case 7: {value: [1, 1, tie, 2]}
      "5":
        coup case 0: {value: [9, 9, tie, 2]}
        coup case 1: {value: [8, 4, player, 0]}
        coup case 2: {value: [8, 8, tie, 0]}
        coup case 3: {value: [1, 8, banker, 0]}
        coup case 4: {value: [8, 3, player, 0]}
        coup case 5: {value: [4, 8, banker, 2]}
        coup case 6: {value: [2, 4, banker, 1]}
        coup case 7: {value: [7, 6, player, 1]}
