id: roman-any-order
title: Any string of Roman symbols is accepted
topic: Parsing
symptom: IIII is read as 4, VV as 10 and IC as 99.
root_cause: Validation checks the alphabet and not the grammar.
why_it_matters: >-
  Several spellings get one value, so a typing mistake becomes a different number and is never
  reported.
scope: >-
  A constructed example. It covers the standard modern spelling from 1 to 3999, not clock faces or
  older forms.
contract: roman-numeral
fixtures:
  - {name: three in a row, input: "XXX", expected: 30}
  - {name: four tens with a gap, input: "XXXIX", expected: 39}
  - {name: four in a row, input: "IIII", raises: ValueError, message: malformed numeral}
  - {name: four thousand, input: "MMMM", raises: ValueError, message: malformed numeral}
  - {name: repeated five, input: "VV", raises: ValueError, message: malformed numeral}
  - {name: subtraction across places, input: "IC", raises: ValueError, message: malformed numeral}
  - {name: double subtraction, input: "IIX", raises: ValueError, message: malformed numeral}
  - {name: digit, input: "X1", raises: ValueError, message: unknown symbol}
stages:
  failing:
    edit:
      - old: "not re.fullmatch(STANDARD, numeral)"
        new: 'not re.fullmatch("[IVXLCDM]+", numeral)'
  unsuccessful:
    note: >-
      Refusing four of a symbol in a row is the best-known rule, but only one of several. VV, IC and
      IIX still pass.
    edit:
      - old: "not re.fullmatch(STANDARD, numeral)"
        new: 'not re.fullmatch(r"(?!.*(.)\1{3})[IVXLCDM]+", numeral)'
  repaired:
    note: >-
      Match the whole grammar: thousands, hundreds, tens and units, each in one of its standard
      spellings.
    file: repair.py
