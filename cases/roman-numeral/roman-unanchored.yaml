id: roman-unanchored
title: The pattern has only to match the start
topic: Parsing
symptom: XIIII is read as 14, and stray characters raise KeyError.
root_cause: >-
  re.match is content with a prefix. Every part of the pattern is optional, so every string has one
  that matches.
why_it_matters: A validator that rejects nothing passes every test made of valid input.
scope: >-
  A constructed example. It covers the standard modern spelling from 1 to 3999, not clock faces or
  older forms.
contract: roman-numeral
fixtures:
  - {name: standard numeral, input: "XIV", expected: 14}
  - {name: one symbol too many, input: "XIIII", raises: ValueError, message: malformed numeral}
  - {name: places out of order, input: "XM", raises: ValueError, message: malformed numeral}
  - {name: trailing word, input: "XIV AD", raises: ValueError, message: unknown symbol}
  - {name: leading space, input: " XIV", raises: ValueError, message: unknown symbol}
  - {name: trailing newline, input: "XIV\n", raises: ValueError, message: unknown symbol}
stages:
  failing:
    edit:
      - old: "re.fullmatch("
        new: "re.match("
  unsuccessful:
    note: >-
      A closing $ anchors the pattern, but in Python it also matches before a final newline, which
      then raises KeyError.
    edit:
      - old: "re.fullmatch(STANDARD,"
        new: 're.match(STANDARD + "$",'
  repaired:
    note: Use re.fullmatch, which has to consume every character.
    file: repair.py
