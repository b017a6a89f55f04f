id: semver-core-as-text
title: Version numbers are compared as text
topic: Versions
symptom: 1.10.0 comes before 1.9.0.
root_cause: Major, minor and patch are left as strings, and "10" sorts before "9".
why_it_matters: >-
  Nothing goes wrong until a field reaches two digits, and then an updater takes the newest release
  for an old one.
scope: A constructed example. It covers the order of two valid versions, not validation or ranges.
contract: semver-precedence
fixtures:
  - {name: same version, args: ["1.2.3", "1.2.3"], expected: 0}
  - {name: single digits, args: ["1.2.3", "1.3.0"], expected: -1}
  - {name: minor reaches ten, args: ["1.10.0", "1.9.0"], expected: 1}
  - {name: patch reaches ten, args: ["1.0.9", "1.0.10"], expected: -1}
  - {name: major reaches ten, args: ["10.0.0", "9.0.0"], expected: 1}
  - {name: major outranks a long minor, args: ["2.0.0", "1.10.0"], expected: 1}
  - {name: same digits in other fields, args: ["1.11.1", "1.1.11"], expected: 1}
stages:
  failing:
    edit:
      - old: '[int(number) for number in core.split(".")]'
        new: 'core.split(".")'
  unsuccessful:
    note: >-
      Dropping the dots makes one number, and 1100 is above 190. It is also above 200, which is
      2.0.0.
    edit:
      - old: '[int(number) for number in core.split(".")]'
        new: 'int(core.replace(".", ""))'
  repaired:
    note: Convert each field to an integer and compare them in order.
    file: repair.py
