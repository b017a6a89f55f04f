id: semver-build-metadata
title: Build metadata is read as part of the version
topic: Versions
symptom: 1.0.0+build.5 raises ValueError, and two builds of one pre-release are unequal.
root_cause: >-
  Nothing removes the text from the plus sign on, so it stays attached to the patch number or to the
  last identifier.
why_it_matters: >-
  Build systems add a commit or a platform to the version, so the fault meets real artefacts and
  never the tidy versions in tests.
scope: A constructed example. It covers the order of two valid versions, not validation or ranges.
contract: semver-precedence
fixtures:
  - {name: no metadata, args: ["1.0.0", "1.0.1"], expected: -1}
  - {name: metadata on a release, args: ["1.0.0+build.5", "1.0.0"], expected: 0}
  - {name: two builds of a pre-release, args: ["1.0.0-rc.1+a", "1.0.0-rc.1+b"], expected: 0}
  - {name: metadata does not outrank patch, args: ["1.0.0+9", "1.0.1+1"], expected: -1}
  - {name: hyphen in the metadata, args: ["1.0.0+linux-x64", "1.0.0"], expected: 0}
  - name: hyphen in the metadata against a pre-release
    args: ["1.0.0+linux-arm", "1.0.0-rc.1"]
    expected: 1
stages:
  failing:
    edit:
      - old: 'version.partition("+")[0]'
        new: "version"
  unsuccessful:
    note: >-
      The metadata is now cut from both halves, but only after the split at the hyphen, so
      +linux-x64 turns a release into the pre-release x64.
    edit:
      - old: |-
          public = version.partition("+")[0]
              core, _, prerelease = public.partition("-")
        new: |-
          core, _, prerelease = version.partition("-")
              core, prerelease = core.partition("+")[0], prerelease.partition("+")[0]
  repaired:
    note: Remove the metadata first, and only then look for a hyphen.
    file: repair.py
