id: money-tie-order
title: Reversing a sort reverses its ties
topic: Money
symptom: Between equal parties the spare cent goes to the last, not the first.
root_cause: >-
  The parties are sorted by rising remainder and the list is then reversed, which also turns round
  those with equal remainders.
why_it_matters: >-
  Two systems that split the same invoice must agree on who has the odd cent, or their records never
  match.
scope: >-
  A constructed example. It covers one sum in one currency, with integer weights and no tax or
  exchange.
contract: money-split
fixtures:
  - {name: no tie, args: [!decimal "1.00", [1, 2]], expected: [!decimal "0.33", !decimal "0.67"]}
  - name: two equal parties
    args: [!decimal "0.05", [1, 1]]
    expected: [!decimal "0.03", !decimal "0.02"]
  - name: two cents for three parties
    args: [!decimal "0.11", [1, 1, 1]]
    expected: [!decimal "0.04", !decimal "0.04", !decimal "0.03"]
  - name: tie with the heavier party first
    args: [!decimal "0.05", [7, 3]]
    expected: [!decimal "0.04", !decimal "0.01"]
  - name: tie with the lighter party first
    args: [!decimal "0.05", [3, 7]]
    expected: [!decimal "0.02", !decimal "0.03"]
  - name: largest remainder on the lighter party
    args: [!decimal "0.04", [5, 1]]
    expected: [!decimal "0.03", !decimal "0.01"]
stages:
  failing:
    edit:
      - old: "sorted(range(len(weights)), key=lambda party: -remainders[party])"
        new: "sorted(range(len(weights)), key=lambda party: remainders[party])[::-1]"
  unsuccessful:
    note: >-
      Sorting downwards on remainder and then weight keeps equal parties in order, but lets a
      heavier party jump a tie.
    edit:
      - old: "-remainders[party])"
        new: "(-remainders[party], -weights[party]))"
  repaired:
    note: Sort once, on the negated remainder alone, and let the stable sort keep ties in order.
    file: repair.py
