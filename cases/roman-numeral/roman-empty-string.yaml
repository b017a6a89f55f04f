id: roman-empty-string
title: The empty string is zero
topic: Parsing
symptom: An empty field is read as 0 where it should be refused.
root_cause: Each of the four places may be absent, so the pattern also matches when all of them are.
why_it_matters: >-
  Missing input becomes a number that no numeral stands for, and fails later, far from its cause.
scope: >-
  A constructed example. It covers the standard modern spelling from 1 to 3999, not clock faces or
  older forms.
contract: roman-numeral
fixtures:
  - {name: empty, input: "", raises: ValueError, message: malformed numeral}
  - {name: one, input: "I", expected: 1}
  - {name: no units, input: "XX", expected: 20}
  - {name: thousands alone, input: "M", expected: 1000}
  - {name: every place, input: "MDCLXVI", expected: 1666}
  - {name: a space, input: " ", raises: ValueError, message: unknown symbol}
stages:
  failing:
    edit:
      - old: "not numeral or "
        new: ""
  unsuccessful:
    note: >-
      Making the last place compulsory refuses the empty string, and with it every multiple of ten.
    edit:
      - old: "not numeral or "
        new: ""
      - old: "(IX|IV|V?I{0,3})"
        new: "(IX|IV|V|V?I{1,3})"
  repaired:
    note: Leave each place optional, and refuse the empty string separately.
    file: repair.py
