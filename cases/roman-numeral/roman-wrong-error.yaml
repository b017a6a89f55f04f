id: roman-wrong-error
title: An unknown symbol escapes as KeyError
topic: Parsing
symptom: Reading "xiv" raises KeyError, not ValueError.
root_cause: >-
  The symbols are looked up before the numeral is validated, so the dictionary fails first.
why_it_matters: >-
  Callers catch the documented error. Any other one turns a typing mistake into a crash.
scope: >-
  A constructed example. It covers the standard modern spelling from 1 to 3999, not clock faces or
  older forms.
contract: roman-numeral
fixtures:
  - {name: capitals, input: "XIV", expected: 14}
  - {name: small letters, input: "xiv", raises: ValueError, message: unknown symbol}
  - {name: mixed case, input: "XiV", raises: ValueError, message: unknown symbol}
  - {name: digits, input: "14", raises: ValueError, message: unknown symbol}
  - {name: letter outside the alphabet, input: "XIZ", raises: ValueError, message: unknown symbol}
  - name: known symbols in a wrong order
    input: "VX"
    raises: ValueError
    message: malformed numeral
stages:
  failing:
    edit:
      - old: |-
          validate(numeral)
              values = [VALUES[symbol] for symbol in numeral]
        new: |-
          values = [VALUES[symbol] for symbol in numeral]
              validate(numeral)
  unsuccessful:
    note: >-
      The reported input was in small letters, so it is converted to capitals. That accepts what
      should be refused, and other characters still raise KeyError.
    edit:
      - old: |-
          validate(numeral)
              values = [VALUES[symbol] for symbol in numeral]
        new: |-
          numeral = numeral.upper()
              values = [VALUES[symbol] for symbol in numeral]
              validate(numeral)
  repaired:
    note: Validate first, so that only known symbols are ever looked up.
    file: repair.py
