id: roman-subtraction
title: Symbols are only ever added
topic: Parsing
symptom: IV is read as 6.
root_cause: >-
  The value is the plain sum of the symbols, though one that stands before a larger symbol is to be
  subtracted.
why_it_matters: >-
  The answer is a believable number and no error is raised, so chapters and years are silently
  misread.
scope: >-
  A constructed example. It covers the standard modern spelling from 1 to 3999, not clock faces or
  older forms.
contract: roman-numeral
fixtures:
  - {name: one symbol, input: "V", expected: 5}
  - {name: falling symbols, input: "XVI", expected: 16}
  - {name: four, input: "IV", expected: 4}
  - {name: nine after a ten, input: "XIX", expected: 19}
  - {name: repeated symbol, input: "III", expected: 3}
  - {name: three subtractions, input: "MCMXCIV", expected: 1994}
  - {name: repeat and subtraction, input: "XXIV", expected: 24}
stages:
  failing:
    edit:
      - old: "sum(-value if value < after else value for value, after in pairwise([*values, 0]))"
        new: "sum(values)"
  unsuccessful:
    note: >-
      Adding a symbol only when it is larger than the next one handles IV, but subtracts repeated
      symbols too, so III is -1.
    edit:
      - old: "-value if value < after else value"
        new: "value if value > after else -value"
  repaired:
    note: Subtract a symbol only when the next one is strictly larger.
    file: repair.py
