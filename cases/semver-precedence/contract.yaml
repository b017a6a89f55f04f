id: semver-precedence
text: |
  Order two valid versions by the precedence of Semantic Versioning 2.0.0. The arguments are left
  and right; the answer is -1 if left is lower, 1 if it is higher, and 0 if neither is.

  Build metadata, from "+" on, plays no part. Major, minor and patch compare as numbers, in that
  order. Where they are equal, a pre-release (from the first "-" on) is lower than the release. Two
  pre-releases compare by their dot-separated identifiers, from the left: those of digits alone as
  numbers, the others in ASCII order, and a number below any other identifier. If one runs out of
  identifiers before they differ, it is the lower. Numbers have no upper limit.
entry: solve
generator: generate.py
