id: money-boundaries
title: The edges of a split
topic: Money
scope: >-
  Constructed examples. Zero amounts and weights, single units, and the largest amounts and weights.
contract: money-split
fixtures:
  - name: nothing to split
    args: [!decimal "0.00", [1, 2]]
    expected: [!decimal "0.00", !decimal "0.00"]
  - {name: one party, args: [!decimal "7.77", [5]], expected: [!decimal "7.77"]}
  - {name: one cent, args: [!decimal "0.01", [1, 2]], expected: [!decimal "0.00", !decimal "0.01"]}
  - name: minus one cent
    args: [!decimal "-0.01", [1, 2]]
    expected: [!decimal "0.00", !decimal "-0.01"]
  - name: first party has no weight
    args: [!decimal "0.03", [0, 1, 1]]
    expected: [!decimal "0.00", !decimal "0.02", !decimal "0.01"]
  - name: amount with no decimals written
    args: [!decimal "5", [1, 1]]
    expected: [!decimal "2.50", !decimal "2.50"]
  - name: three different remainders
    args: [!decimal "0.10", [4, 2, 1]]
    expected: [!decimal "0.06", !decimal "0.03", !decimal "0.01"]
  - name: remainders against the order of weights
    args: [!decimal "0.06", [4, 2, 1]]
    expected: [!decimal "0.03", !decimal "0.02", !decimal "0.01"]
  - name: heaviest weight
    args: [!decimal "10000.00", [1000000, 1]]
    expected: [!decimal "9999.99", !decimal "0.01"]
  - name: eighteen digits
    args: [!decimal "9999999999999999.99", [1, 1]]
    expected: [!decimal "5000000000000000.00", !decimal "4999999999999999.99"]
  - name: eighteen digits and heavy weights
    args: [!decimal "-999999999999999999", [999999, 1]]
    kwargs: {places: 0}
    expected: [!decimal "-999998999999999999", !decimal "-1000000000000"]
  - name: places by position
    args: [!decimal "0.010", [1, 2], 3]
    expected: [!decimal "0.003", !decimal "0.007"]
