id: money-float-cents
title: Cents are counted through a float
topic: Money
symptom: 19.99 is split as if it were 19.98.
root_cause: >-
  The amount is turned into a float and multiplied by 100. The product falls just short of 1999, and
  int cuts it down.
why_it_matters: >-
  Most amounts survive the trip, so round test figures pass and real prices lose a cent.
scope: >-
  A constructed example. It covers one sum in one currency, with integer weights and no tax or
  exchange.
contract: money-split
fixtures:
  - name: exact in binary
    args: [!decimal "12.50", [1, 1]]
    expected: [!decimal "6.25", !decimal "6.25"]
  - name: shop price
    args: [!decimal "19.99", [1, 1]]
    expected: [!decimal "10.00", !decimal "9.99"]
  - {name: under one, args: [!decimal "0.29", [1]], expected: [!decimal "0.29"]}
  - {name: refund, args: [!decimal "-1.15", [2, 3]], expected: [!decimal "-0.46", !decimal "-0.69"]}
  - name: just over a million
    args: [!decimal "1048576.13", [1]]
    expected: [!decimal "1048576.13"]
  - name: more digits than a float holds
    args: [!decimal "1234567890123456.78", [1, 1]]
    expected: [!decimal "617283945061728.39", !decimal "617283945061728.39"]
stages:
  failing:
    edit:
      - old: "int(amount.scaleb(places))"
        new: "int(float(amount) * 10**places)"
  unsuccessful:
    note: >-
      Rounding cures the small amounts, but a float holds only about 16 digits, and those it dropped
      cannot be rounded back.
    edit:
      - old: "int(amount.scaleb(places))"
        new: "round(float(amount) * 10**places)"
  repaired:
    note: Shift the decimal point within Decimal, and work in integers from there.
    file: repair.py
