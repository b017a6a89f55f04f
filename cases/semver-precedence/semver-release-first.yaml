id: semver-release-first
title: A release sorts before its own pre-releases
topic: Versions
symptom: 1.0.0-rc.1 is taken to be newer than 1.0.0.
root_cause: A release has an empty pre-release, and the empty string sorts before any word.
why_it_matters: Whoever installed the release candidate is never offered the release.
scope: A constructed example. It covers the order of two valid versions, not validation or ranges.
contract: semver-precedence
fixtures:
  - {name: candidate and release, args: ["1.0.0-rc.1", "1.0.0"], expected: -1}
  - {name: release and alpha, args: ["1.0.0", "1.0.0-alpha"], expected: 1}
  - {name: numeric pre-release, args: ["1.0.0-0", "1.0.0"], expected: -1}
  - {name: pre-release of the next patch, args: ["1.0.1-alpha", "1.0.0"], expected: 1}
  - {name: two pre-releases, args: ["1.0.0-alpha", "1.0.0-beta"], expected: -1}
  - {name: pre-release late in the alphabet, args: ["1.0.0-zeta", "1.0.0"], expected: -1}
  - {name: pre-release named z, args: ["1.0.0", "1.0.0-z"], expected: 1}
stages:
  failing:
    edit:
      - old: "(numbers, is_release, identifiers)"
        new: "(numbers, identifiers)"
  unsuccessful:
    note: >-
      Labelling a release "z" puts it after alpha, beta and rc, but not after "zeta": any stand-in
      made of letters can be passed.
    edit:
      - old: "(numbers, is_release, identifiers)"
        new: '(numbers, [("text", "z")] if is_release else identifiers)'
  repaired:
    note: Make being a release a field of the key, ahead of the identifiers.
    file: repair.py
