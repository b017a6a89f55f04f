id: semver-prerelease-numbers
title: Pre-release numbers are compared as text
topic: Versions
symptom: 1.0.0-beta.11 comes before 1.0.0-beta.2.
root_cause: The identifiers of a pre-release all stay strings, including those that are numbers.
why_it_matters: >-
  Nightly and beta channels pass ten builds quickly, and then stop updating at the ninth.
scope: A constructed example. It covers the order of two valid versions, not validation or ranges.
contract: semver-precedence
fixtures:
  - {name: single digits, args: ["1.0.0-beta.1", "1.0.0-beta.2"], expected: -1}
  - {name: eleventh beta, args: ["1.0.0-beta.11", "1.0.0-beta.2"], expected: 1}
  - {name: bare numbers, args: ["1.0.0-9", "1.0.0-10"], expected: -1}
  - {name: words of different lengths, args: ["1.0.0-beta", "1.0.0-rc"], expected: -1}
  - {name: digits inside a word, args: ["1.0.0-rc10", "1.0.0-rc2"], expected: -1}
  - {name: long number and short word, args: ["1.0.0-100", "1.0.0-a"], expected: -1}
  - {name: number and word that starts with a digit, args: ["1.0.0-2", "1.0.0-1a"], expected: -1}
stages:
  failing:
    edit:
      - old: '[identifier_key(identifier) for identifier in prerelease.split(".")]'
        new: 'prerelease.split(".")'
  unsuccessful:
    note: >-
      Padding every identifier with zeros orders the numbers, but it also orders words by length, so
      rc comes before beta.
    edit:
      - old: '[identifier_key(identifier) for identifier in prerelease.split(".")]'
        new: '[identifier.rjust(20, "0") for identifier in prerelease.split(".")]'
  repaired:
    note: Convert identifiers of digits alone to integers, and rank them below all others.
    file: repair.py
