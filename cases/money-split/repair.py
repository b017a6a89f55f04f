"""Money split by the largest remainder method, in whole units of the currency."""

from decimal import Decimal


def apportion(units, weights):
    whole = sum(weights)
    shares = [units * weight // whole for weight in weights]
    remainders = [units * weight % whole for weight in weights]
    # The sort is stable, so equal remainders stay in the order of the parties.
    queue = sorted(range(len(weights)), key=lambda party: -remainders[party])
    for party in queue[: units - sum(shares)]:
        shares[party] += 1
    return shares


def solve(amount, weights, places=2):
    units = int(amount.scaleb(places))
    sign = -1 if units < 0 else 1
    shares = apportion(abs(units), weights)
    return [Decimal(sign * share).scaleb(-places) for share in shares]
