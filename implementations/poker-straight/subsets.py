"""The best straight, by trying each of the ten as a subset of the hand's ranks."""

STRAIGHTS = {
    "TJQKA": 14,
    "9TJQK": 13,
    "89TJQ": 12,
    "789TJ": 11,
    "6789T": 10,
    "56789": 9,
    "45678": 8,
    "34567": 7,
    "23456": 6,
    "A2345": 5,
}


def solve(cards):
    ranks = {card[0] for card in cards}
    return next((top for straight, top in STRAIGHTS.items() if ranks.issuperset(straight)), 0)
