id: semver-inner-hyphen
title: A pre-release is cut off at its own hyphen
topic: Versions
symptom: 1.0.0-fix-login and 1.0.0-fix-search have the same precedence.
root_cause: >-
  The version is split at every hyphen and only the second piece is kept, though a hyphen is an
  ordinary character within an identifier.
why_it_matters: >-
  Pre-releases named after branches or dates are full of hyphens, and different builds are taken for
  the same one.
scope: A constructed example. It covers the order of two valid versions, not validation or ranges.
contract: semver-precedence
fixtures:
  - {name: no inner hyphen, args: ["1.0.0-alpha", "1.0.0-beta"], expected: -1}
  - {name: branch names, args: ["1.0.0-fix-login", "1.0.0-fix-search"], expected: -1}
  - {name: dates, args: ["1.0.0-2024-02-01", "1.0.0-2024-01-31"], expected: 1}
  - {name: digits after a hyphen are text, args: ["1.0.0-rc-10", "1.0.0-rc-9"], expected: -1}
  - {name: hyphen and dot, args: ["1.0.0-rc-1", "1.0.0-rc.1"], expected: 1}
  - {name: hyphenated pre-release and release, args: ["1.0.0-fix-login", "1.0.0"], expected: -1}
stages:
  failing:
    edit:
      - old: 'core, _, prerelease = public.partition("-")'
        new: 'core, prerelease, *_ = [*public.split("-"), ""]'
  unsuccessful:
    note: >-
      Keeping all the pieces as identifiers tells the branches apart, but makes rc-10 into a word
      and a number, the same as rc.10.
    edit:
      - old: 'prerelease.split(".")'
        new: 'prerelease.replace("-", ".").split(".")'
  repaired:
    note: Split at the first hyphen only, and after that at dots only.
    file: repair.py
