"""The best straight in a poker hand, from a mask with one bit for each rank."""

RANKS = {symbol: rank for rank, symbol in enumerate("23456789TJQKA", start=2)}
LOW_ACE = 1
FIVE_IN_A_ROW = 0b11111


def rank_mask(cards):
    held = 0
    for symbol, _suit in cards:
        held |= 1 << RANKS[symbol]
    if held & (1 << RANKS["A"]):
        held |= 1 << LOW_ACE
    return held


def has_straight(held, top):
    bottom = top - 4
    return (held >> bottom) & FIVE_IN_A_ROW == FIVE_IN_A_ROW


def solve(cards):
    held = rank_mask(cards)
    tops = [top for top in range(5, 15) if has_straight(held, top)]
    return max(tops, default=0)
