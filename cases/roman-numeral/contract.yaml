id: roman-numeral
text: |
  Read a Roman numeral strictly. The one argument is a string; the answer is its value, from 1 to
  3999. Each value has one accepted spelling: its thousands, hundreds, tens and units in that order,
  each written on the pattern I, II, III, IV, V, VI, VII, VIII, IX, and left out if it is zero.

  Any other string raises ValueError. Its message contains "unknown symbol" if the string has a
  character other than the capitals I, V, X, L, C, D and M, and otherwise "malformed numeral".
  The empty string is malformed.
entry: solve
generator: generate.py
