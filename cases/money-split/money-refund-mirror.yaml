id: money-refund-mirror
title: A refund does not mirror its charge
topic: Money
symptom: >-
  A charge of 100.00 puts the odd cent on the first party, and its refund returns that cent to the
  last.
root_cause: >-
  Floor division rounds a negative share away from zero, so the spare units shrink the first shares
  where they should enlarge them.
why_it_matters: >-
  The totals agree, but after a full refund one account is a cent up and another a cent down.
scope: >-
  A constructed example. It covers one sum in one currency, with integer weights and no tax or
  exchange.
contract: money-split
fixtures:
  - name: charge
    args: [!decimal "100.00", [1, 1, 1]]
    expected: [!decimal "33.34", !decimal "33.33", !decimal "33.33"]
  - name: refund in equal parts
    args: [!decimal "-100.00", [1, 1, 1]]
    expected: [!decimal "-33.34", !decimal "-33.33", !decimal "-33.33"]
  - name: refund of one cent
    args: [!decimal "-0.01", [1, 1]]
    expected: [!decimal "-0.01", !decimal "0.00"]
  - name: exact refund in unequal parts
    args: [!decimal "-10.00", [1, 4]]
    expected: [!decimal "-2.00", !decimal "-8.00"]
  - name: refund with a tie in unequal parts
    args: [!decimal "-0.10", [1, 3]]
    expected: [!decimal "-0.03", !decimal "-0.07"]
  - name: refund with no tie
    args: [!decimal "-1.00", [1, 2]]
    expected: [!decimal "-0.33", !decimal "-0.67"]
stages:
  failing:
    edit:
      - old: "apportion(abs(units), weights)"
        new: "apportion(units, weights)"
      - old: "sign * share"
        new: "share"
  unsuccessful:
    note: >-
      With equal weights the shares merely come out backwards, so reversing them looks like a cure.
      With unequal weights it pays the wrong parties.
    edit:
      - old: "apportion(abs(units), weights)"
        new: "apportion(units, weights)[::sign]"
      - old: "sign * share"
        new: "share"
  repaired:
    note: Split the absolute amount, and put the sign back on each share.
    file: repair.py
