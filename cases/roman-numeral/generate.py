"""Standard numerals, and strings that are one slip away from one."""

DIGITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
PLACES = [str.maketrans("IVX", symbols) for symbols in ("CDM", "XLC", "IVX")]
STRAYS = "ivx 1A\n\N{ROMAN NUMERAL FOUR}"


def generate(rng):
    places = ["M" * rng.randint(0, 3), *(rng.choice(DIGITS).translate(place) for place in PLACES)]
    numeral = "".join(place for place in places if rng.random() < 0.6)
    cut = rng.randint(0, len(numeral))
    head, tail = numeral[:cut], numeral[cut:]
    slips = [
        head + rng.choice("IVXLCDM") + tail,
        head + head[-1:] + tail,
        head + tail[:2][::-1] + tail[2:],
        head + rng.choice(STRAYS) + tail,
    ]
    return [numeral if rng.random() < 0.4 else rng.choice(slips)]
