id: baccarat-player-stands
title: A player who stands is treated as having drawn a zero
topic: Card games
symptom: The banker stands on 4 or 5 when the player has stood.
root_cause: >-
  The missing third card defaults to 0, and the rule for a real third card is applied to it.
why_it_matters: >-
  Zero is a valid card value here, so the default raises no error and selects a real column of the
  tableau.
scope: A constructed example. It covers the drawing rules of a single coup, not bets or commission.
contract: baccarat-coup
fixtures:
  - {name: banker 3 against 6, input: [[2C, 4D], [AH, 2S], [5C, 9D]], expected: [6, 8, banker, 1]}
  - {name: banker 4 against 6, input: [[KC, 6D], [2H, 2S], [4C, 9D]], expected: [6, 8, banker, 1]}
  - {name: banker 5 against 7, input: [[3C, 4D], [QH, 5S], [3C, AD]], expected: [7, 8, banker, 1]}
  - {name: banker 5 against 6, input: [[AC, 5D], [2H, 3S], [AC, 9D]], expected: [6, 6, tie, 1]}
  - {name: banker 6 against 7, input: [[2C, 5D], [3H, 3S], [2C, 8D]], expected: [7, 6, player, 0]}
  - {name: banker 6 against 6, input: [[3C, 3D], [JH, 6S], [3C, 8D]], expected: [6, 6, tie, 0]}
  - {name: banker 7 against 6, input: [[TC, 6D], [3H, 4S], [AC, 8D]], expected: [6, 7, banker, 0]}
  - name: banker 4 against a drawn king
    input: [[2C, 3D], [2H, 2S], [KC, 5D]]
    expected: [5, 4, player, 1]
stages:
  failing:
    edit:
      - old: "banker_draws = total(banker) <= 5"
        new: "banker_draws = banker_replies(total(banker), 0)"
  unsuccessful:
    note: >-
      Drawing whenever the banker is behind is right in every position but one: a banker on 6 must
      stand against 7.
    edit:
      - old: "banker_draws = total(banker) <= 5"
        new: "banker_draws = total(banker) < total(player)"
  repaired:
    note: Give a standing player a branch of its own, in which the banker draws on 5 or less.
    file: repair.py
