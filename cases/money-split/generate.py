"""Amounts from nothing to 18 digits, and weights that often tie or are zero."""

from decimal import Decimal


def generate(rng):
    places = rng.choice([0, 1, 2, 2, 2, 3, 4])
    units = rng.randrange(10 ** rng.choice([1, 1, 2, 3, 4, 6, 10, 18])) * rng.choice([1, 1, -1])
    amount = Decimal(units).scaleb(-places)
    heaviest = rng.choice([1, 3, 3, 10, 100, 1_000_000])
    weights = [rng.randint(0, heaviest) for _ in range(rng.randint(0, 5))]
    weights.insert(rng.randint(0, len(weights)), rng.randint(1, heaviest))
    return [amount, weights] if places == 2 else [amount, weights, places]
