id: money-minor-units
title: Every currency is taken to have cents
topic: Money
symptom: >-
  100 yen is split into 33.34, 33.33 and 33.33, and an amount in dinars loses its third decimal.
root_cause: The number of decimal places is fixed at 2, and the argument is ignored.
why_it_matters: >-
  The code is right for dollars and euros, so the fault ships and waits for the first customer who
  pays in something else.
scope: >-
  A constructed example. It covers one sum in one currency, with integer weights and no tax or
  exchange.
contract: money-split
fixtures:
  no-decimals:
    - name: cents by default
      args: [!decimal "1.00", [1, 1, 1]]
      expected: [!decimal "0.34", !decimal "0.33", !decimal "0.33"]
    - name: yen that divide
      args: [!decimal "90", [1, 2]]
      kwargs: {places: 0}
      expected: [!decimal "30", !decimal "60"]
    - name: yen that do not divide
      args: [!decimal "100", [1, 1, 1]]
      kwargs: {places: 0}
      expected: [!decimal "34", !decimal "33", !decimal "33"]
    - name: one yen
      args: [!decimal "1", [1, 1]]
      kwargs: {places: 0}
      expected: [!decimal "1", !decimal "0"]
    - name: tenths
      args: [!decimal "1.0", [1, 2]]
      kwargs: {places: 1}
      expected: [!decimal "0.3", !decimal "0.7"]
  more-decimals:
    - name: cents by request
      args: [!decimal "1.00", [1, 1, 1]]
      kwargs: {places: 2}
      expected: [!decimal "0.34", !decimal "0.33", !decimal "0.33"]
    - name: dinars
      args: [!decimal "1.000", [1, 1, 1]]
      kwargs: {places: 3}
      expected: [!decimal "0.334", !decimal "0.333", !decimal "0.333"]
    - name: last decimal of a dinar
      args: [!decimal "0.005", [1, 1]]
      kwargs: {places: 3}
      expected: [!decimal "0.003", !decimal "0.002"]
    - name: four places
      args: [!decimal "1.0001", [1, 1]]
      kwargs: {places: 4}
      expected: [!decimal "0.5001", !decimal "0.5000"]
    - name: whole units
      args: [!decimal "5", [1, 1]]
      kwargs: {places: 0}
      expected: [!decimal "3", !decimal "2"]
stages:
  failing:
    edit:
      - old: "scaleb(places)"
        new: "scaleb(2)"
      - old: "scaleb(-places)"
        new: "scaleb(-2)"
  unsuccessful:
    note: >-
      The argument is now used, with "places or 2" for its default. Zero is false, so the yen gets
      cents again.
    edit:
      - old: "def solve(amount, weights, places=2):"
        new: |-
          def solve(amount, weights, places=None):
              places = places or 2
  repaired:
    note: Put the default in the signature, and scale by places in both directions.
    file: repair.py
