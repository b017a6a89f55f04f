"""One coup of baccarat."""

POINTS = {rank: number for number, rank in enumerate("A23456789", start=1)}

# On these totals the banker draws against third cards from the given value up to 7.
LOWEST_THIRD_CARD = {4: 2, 5: 4, 6: 6}


def points(cards):
    return [POINTS.get(rank, 0) for rank, _suit in cards]


def total(hand):
    return sum(hand) % 10


def banker_replies(banker_total, third_card):
    if banker_total in LOWEST_THIRD_CARD:
        return LOWEST_THIRD_CARD[banker_total] <= third_card <= 7
    if banker_total == 3:
        return third_card != 8
    return banker_total < 3


def winner(player_total, banker_total):
    if player_total == banker_total:
        return "tie"
    return "player" if player_total > banker_total else "banker"


def solve(deal):
    player, banker, shoe = map(points, deal)
    drawn = 0
    natural = total(player) >= 8 or total(banker) >= 8
    if not natural:
        if total(player) <= 5:
            player.append(shoe[drawn])
            drawn += 1
            banker_draws = banker_replies(total(banker), player[-1])
        else:
            banker_draws = total(banker) <= 5
        if banker_draws:
            banker.append(shoe[drawn])
            drawn += 1
    return [total(player), total(banker), winner(total(player), total(banker)), drawn]
