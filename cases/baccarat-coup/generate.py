"""Six cards off the top of an eight-deck shoe."""

SHOE = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"] * 8


def generate(rng):
    cards = rng.sample(SHOE, 6)
    return [[cards[:2], cards[2:4], cards[4:]]]
