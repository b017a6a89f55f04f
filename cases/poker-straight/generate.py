"""Five to seven cards from a shuffled deck."""

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]


def generate(rng):
    return [rng.sample(DECK, rng.randint(5, 7))]
