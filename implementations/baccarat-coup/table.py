"""Baccarat, with the banker's move read from the printed tableau."""

VALUES = dict(zip("A23456789TJQK", [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0], strict=True))

# A row for each banker total; a column for each third card, 0 to 9, and one for a player who stood.
TABLEAU = [
    "DDDDDDDDDDD",
    "DDDDDDDDDDD",
    "DDDDDDDDDDD",
    "DDDDDDDD-DD",
    "--DDDDDD--D",
    "----DDDD--D",
    "------DD---",
    "-----------",
]
STOOD = 10


def solve(deal):
    player, banker = (sum(VALUES[card[0]] for card in hand) % 10 for hand in deal[:2])
    shoe = [VALUES[card[0]] for card in deal[2]]
    if max(player, banker) < 8:
        column = STOOD
        if player < 6:
            column = shoe.pop(0)
            player = (player + column) % 10
        if TABLEAU[banker][column] == "D":
            banker = (banker + shoe.pop(0)) % 10
    winner = {1: "player", 0: "tie", -1: "banker"}[(player > banker) - (player < banker)]
    return [player, banker, winner, len(deal[2]) - len(shoe)]
