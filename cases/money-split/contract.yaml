id: money-split
text: |
  Split a sum of money in proportion to weights, by the largest remainder method. The arguments are
  amount, weights and an optional places (0 to 4, by default 2), the number of decimal places in
  the currency's smallest unit. The amount is a Decimal that is a whole number of those units, with
  at most 18 digits. The weights are integers from 0 to 1,000,000, and at least one is positive.

  Each party first gets its exact share rounded down to a whole unit. The units left over go, one
  each, to the parties that lost most by that rounding; of those that lost the same, the earliest
  comes first. A negative amount is split as its absolute value is, with every share negated.
  The answer is the list of shares, as Decimals, in the order of the weights.
entry: solve
generator: generate.py
