"""Money split with exact fractions: each spare unit goes to whoever is furthest below quota."""

from decimal import Decimal
from fractions import Fraction


def solve(amount, weights, places=2):
    if amount < 0:
        return [-share for share in solve(-amount, weights, places)]
    unit = Decimal(f"1e-{places}")
    quotas = [Fraction(amount) * weight / sum(weights) for weight in weights]
    shares = [quota // Fraction(unit) * unit for quota in quotas]
    while sum(shares) < amount:
        owed = [quota - Fraction(share) for quota, share in zip(quotas, shares, strict=True)]
        shares[owed.index(max(owed))] += unit
    return shares
