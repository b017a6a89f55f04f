"""Each repair and implementation, against a published table or an independent method."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import ceil, comb, floor, prod

import pytest


def coup(player, banker, shoe):
    return [[[rank + "S" for rank in ranks] for ranks in (player, banker, shoe)]]


@cache
def eight_deck_deals():
    """How many ordered six-card deals give each pair of starting totals and next two values."""
    full = [128] + [32] * 9
    hands = list(combinations_with_replacement(range(10), 2))
    deals = {totals: [0] * 100 for totals in product(range(10), repeat=2)}
    for player, banker in product(hands, repeat=2):
        left = full.copy()
        ways = len(set(player)) * len(set(banker))  # two different values come in either order
        for value in player + banker:
            ways *= left[value]
            left[value] -= 1
        row = deals[sum(player) % 10, sum(banker) % 10]
        for fifth, sixth in product(range(10), repeat=2):
            row[10 * fifth + sixth] += ways * left[fifth] * (left[sixth] - (fifth == sixth))
    return {(*totals, *divmod(i, 10)): row[i] for totals, row in deals.items() for i in range(100)}


class TestBaccarat:
    CONTRACT = "baccarat-coup"
    RANK_OF = "TA23456789"

    def test_eight_decks_give_the_published_counts(self, answers):
        deals = eight_deck_deals()
        ranks = ([self.RANK_OF[value] for value in deal] for deal in deals)
        coups = [coup(p + "K", b + "Q", fifth + sixth) for p, b, fifth, sixth in ranks]
        wins = Counter()
        for answer, ways in zip(answers(coups), deals.values(), strict=True):
            wins[answer[2]] += ways
        assert wins == {
            "banker": 2_292_252_566_437_888,
            "player": 2_230_518_282_592_256,
            "tie": 475_627_426_473_216,
        }

    def test_two_cards_play_as_their_total_does(self, answers):
        """This is what lets one hand stand for all those with its total in the count above."""
        values = dict(zip(self.RANK_OF + "JQK", [*range(10), 0, 0, 0], strict=True))
        dealt, reduced = [], []
        for (a, b), other, shoe in product(product(values, repeat=2), ["3K", "6K"], ["J6", "8Q"]):
            hand, same_total = a + b, self.RANK_OF[(values[a] + values[b]) % 10] + "K"
            dealt += [coup(hand, other, shoe), coup(other, hand, shoe)]
            reduced += [coup(same_total, other, shoe), coup(other, same_total, shoe)]
        assert answers(dealt) == answers(reduced)


@cache
def poker_hands(size):
    """One hand for each multiset of ranks, and the number of ways to choose its suits."""
    hands, ways = [], []
    for ranks in combinations_with_replacement("23456789TJQKA", size):
        counts = [(rank, ranks.count(rank)) for rank in dict.fromkeys(ranks)]
        if suitings := prod(comb(4, count) for _, count in counts):
            hands.append([[rank + suit for rank, count in counts for suit in "cdhs"[:count]]])
            ways.append(suitings)
    return hands, ways


class TestPoker:
    CONTRACT = "poker-straight"

    @pytest.mark.parametrize(
        ("size", "straights", "total"), [(5, 10_240, 2_598_960), (7, 6_454_272, 133_784_560)]
    )
    def test_all_hands_give_the_published_counts(self, answers, size, straights, total):
        hands, ways = poker_hands(size)
        assert sum(ways) == total
        assert sum(n for top, n in zip(answers(hands), ways, strict=True) if top) == straights


def closest_split(amount, weights, places=2):
    """Of all ways to round each exact share up or down and keep the sum, the nearest to exact."""
    units = abs(Fraction(amount)) * 10**places
    exact = [units * weight / sum(weights) for weight in weights]
    # Rounding up is tried first, so among equally near splits min keeps the earliest party's.
    splits = product(*(dict.fromkeys([ceil(share), floor(share)]) for share in exact))
    best = min(
        (split for split in splits if sum(split) == units),
        key=lambda split: sum(abs(a - b) for a, b in zip(split, exact, strict=True)),
    )
    return [(Decimal(share) / 10**places).copy_sign(amount) for share in best]


class TestMoney:
    CONTRACT = "money-split"

    @pytest.fixture(scope="class")
    @staticmethod
    def closest(calls):
        return [closest_split(*args) for args in calls]

    def test_no_other_rounding_is_closer_to_the_exact_shares(self, answers, calls, closest):
        assert answers(calls) == closest


class TestMonths:
    CONTRACT = "month-add"

    def test_agrees_with_dateutil(self, answers, calls):
        delta = pytest.importorskip("dateutil.relativedelta").relativedelta
        assert answers(calls) == [start + delta(months=months) for start, months in calls]


class TestVersions:
    CONTRACT = "semver-precedence"

    def test_agrees_with_the_semver_package(self, answers, calls):
        parse = pytest.importorskip("semver").Version.parse
        assert answers(calls) == [parse(left).compare(right) for left, right in calls]


class TestRomanNumerals:
    CONTRACT = "roman-numeral"

    def test_accepts_just_what_the_roman_package_writes(self, answers, calls):
        write = pytest.importorskip("roman").toRoman
        values = {write(value): value for value in range(1, 4000)}
        short = ["".join(text) for size in range(5) for text in product("IVXLCDM", repeat=size)]
        texts = [*values, *short, *(text for (text,) in calls)]
        for text, answer in zip(texts, answers([[text] for text in texts]), strict=True):
            if text in values:
                assert answer == values[text], text
            elif all(symbol in "IVXLCDM" for symbol in text):
                assert str(answer).startswith("ValueError: malformed numeral"), text
            else:
                assert str(answer).startswith("ValueError: unknown symbol"), text
