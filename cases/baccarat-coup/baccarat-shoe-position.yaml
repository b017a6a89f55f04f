id: baccarat-shoe-position
title: The banker always takes the sixth card
topic: Card games
symptom: >-
  When the player stands and the banker draws, a card is skipped and the banker's total is wrong.
root_cause: >-
  The two cards of the shoe are treated as the player's and the banker's, whether or not the player
  takes one.
why_it_matters: >-
  The odds hardly change, so no statistical test notices, but a recorded shoe no longer replays to
  the same results.
scope: A constructed example. It covers the drawing rules of a single coup, not bets or commission.
contract: baccarat-coup
fixtures:
  - {name: nobody draws, input: [[2C, 5D], [KH, 7S], [3C, 9D]], expected: [7, 7, tie, 0]}
  - name: only the player draws
    input: [[AC, 3D], [3H, 4S], [5C, 9D]]
    expected: [9, 7, player, 1]
  - name: only the banker draws
    input: [[2C, 4D], [AH, 2S], [5C, 9D]]
    expected: [6, 8, banker, 1]
  - name: only the banker draws and ties
    input: [[3C, 4D], [KH, 4S], [3C, 8D]]
    expected: [7, 7, tie, 1]
  - {name: both draw, input: [[AC, 2D], [KH, 2S], [4C, 6D]], expected: [7, 8, banker, 2]}
  - name: both draw the same value
    input: [[2C, 3D], [AH, AS], [KC, TD]]
    expected: [5, 2, player, 2]
stages:
  failing:
    edit:
      - old: "banker.append(shoe[drawn])"
        new: "banker.append(shoe[1])"
  unsuccessful:
    note: >-
      Taking the first card cures the reported coup, but when both sides draw it deals the player's
      card twice.
    edit:
      - old: "banker.append(shoe[drawn])"
        new: "banker.append(shoe[0])"
  repaired:
    note: Count the cards that have left the shoe, and deal the next one.
    file: repair.py
