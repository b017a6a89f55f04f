"""Pairs of versions that mostly share a prefix, so that the later fields decide."""

NUMBERS = ["0", "1", "2", "9", "10", "11", "100", "9007199254740992", "9007199254740993"]
WORDS = ["alpha", "beta", "rc", "RC", "rc2", "rc10", "a", "a-b", "a-1", "-", "-1", "1a", "0a", "zz"]
BUILDS = ["", "", "", "+1", "+2", "+001", "+build.5", "+linux-x64"]


def identifiers(rng, most):
    return [rng.choice(rng.choice([NUMBERS, WORDS])) for _ in range(rng.randint(0, most))]


def version(rng, core, prerelease):
    return ".".join(core) + ("-" if prerelease else "") + ".".join(prerelease) + rng.choice(BUILDS)


def generate(rng):
    core = rng.choices(NUMBERS, k=3)
    shared = rng.choice([0, 1, 2, 3, 3, 3, 3, 3])
    other_core = core[:shared] + rng.choices(NUMBERS, k=3 - shared)
    prefix = identifiers(rng, 2)
    return [
        version(rng, core, prefix + identifiers(rng, 2)),
        version(rng, other_core, prefix + identifiers(rng, 2)),
    ]
