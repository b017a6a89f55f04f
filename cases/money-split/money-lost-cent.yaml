id: money-lost-cent
title: Shares that are rounded one by one do not add up
topic: Money
symptom: 100.00 split three ways comes to 99.99, and 2.00 to 2.01.
root_cause: Each share is rounded to the nearest cent with no regard to the others.
why_it_matters: >-
  A ledger has to balance exactly, and a cent that appears or vanishes in every split fails
  reconciliation.
scope: >-
  A constructed example. It covers one sum in one currency, with integer weights and no tax or
  exchange.
contract: money-split
fixtures:
  - name: exact split
    args: [!decimal "10.00", [1, 4]]
    expected: [!decimal "2.00", !decimal "8.00"]
  - name: a cent short
    args: [!decimal "100.00", [1, 1, 1]]
    expected: [!decimal "33.34", !decimal "33.33", !decimal "33.33"]
  - name: a cent over
    args: [!decimal "2.00", [1, 1, 1]]
    expected: [!decimal "0.67", !decimal "0.67", !decimal "0.66"]
  - name: roundings that cancel
    args: [!decimal "1.00", [1, 2]]
    expected: [!decimal "0.33", !decimal "0.67"]
  - name: fewer cents than parties
    args: [!decimal "0.04", [1, 1, 1, 1, 1, 1]]
    expected: [!decimal "0.01", !decimal "0.01", !decimal "0.01", !decimal "0.01", !decimal "0.00", !decimal "0.00"]
  - name: last party has no weight
    args: [!decimal "0.10", [1, 1, 1, 0]]
    expected: [!decimal "0.04", !decimal "0.03", !decimal "0.03", !decimal "0.00"]
stages:
  failing:
    edit:
      - old: "shares = apportion(abs(units), weights)"
        new: "shares = [round(Decimal(abs(units)) * weight / sum(weights)) for weight in weights]"
  unsuccessful:
    note: >-
      Giving the difference to the last party balances the total, but that party may have no weight
      at all, and its share can go negative.
    edit:
      - old: "shares = apportion(abs(units), weights)"
        new: |-
          shares = [round(Decimal(abs(units)) * weight / sum(weights)) for weight in weights]
              shares[-1] += abs(units) - sum(shares)
  repaired:
    note: >-
      Round every share down, then hand out what is left, a unit at a time, by largest remainder.
    file: repair.py
