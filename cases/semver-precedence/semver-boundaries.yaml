id: semver-boundaries
title: A rising chain of versions, and the corners of precedence
topic: Versions
scope: >-
  Constructed examples. Neighbours in the order that Semantic Versioning 2.0.0 gives as its example,
  then letter case, zeros and numbers too large for a float.
contract: semver-precedence
fixtures:
  chain:
    - {name: 1.0.0-alpha below 1.0.0-alpha.1, args: ["1.0.0-alpha", "1.0.0-alpha.1"], expected: -1}
    - name: 1.0.0-alpha.1 below 1.0.0-alpha.beta
      args: ["1.0.0-alpha.1", "1.0.0-alpha.beta"]
      expected: -1
    - name: 1.0.0-alpha.beta below 1.0.0-beta
      args: ["1.0.0-alpha.beta", "1.0.0-beta"]
      expected: -1
    - {name: 1.0.0-beta below 1.0.0-beta.2, args: ["1.0.0-beta", "1.0.0-beta.2"], expected: -1}
    - name: 1.0.0-beta.2 below 1.0.0-beta.11
      args: ["1.0.0-beta.2", "1.0.0-beta.11"]
      expected: -1
    - {name: 1.0.0-beta.11 below 1.0.0-rc.1, args: ["1.0.0-beta.11", "1.0.0-rc.1"], expected: -1}
    - {name: 1.0.0-rc.1 below 1.0.0, args: ["1.0.0-rc.1", "1.0.0"], expected: -1}
    - {name: 1.0.0 below 2.0.0, args: ["1.0.0", "2.0.0"], expected: -1}
    - {name: 2.0.0 below 2.1.0, args: ["2.0.0", "2.1.0"], expected: -1}
    - {name: 2.1.0 below 2.1.1, args: ["2.1.0", "2.1.1"], expected: -1}
  corners:
    - {name: same pre-release, args: ["1.0.0-rc.1", "1.0.0-rc.1"], expected: 0}
    - {name: zeros, args: ["0.0.1", "0.0.0"], expected: 1}
    - {name: more identifiers, args: ["1.0.0-rc.0", "1.0.0-rc"], expected: 1}
    - {name: capitals first, args: ["1.0.0-RC", "1.0.0-alpha"], expected: -1}
    - {name: word above number, args: ["1.0.0-a", "1.0.0-1"], expected: 1}
    - {name: a minus sign makes a word, args: ["1.0.0--1", "1.0.0-1"], expected: 1}
    - {name: an exponent makes a word, args: ["1.0.0-1e3", "1.0.0-2000"], expected: 1}
    - name: patch beyond a float
      args: ["1.0.9007199254740993", "1.0.9007199254740992"]
      expected: 1
    - name: identifier beyond a float
      args: ["1.0.0-9007199254740992", "1.0.0-9007199254740993"]
      expected: -1
