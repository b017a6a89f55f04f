"""poker-straight, answered by treys: pip install treys"""

from treys import Card, Evaluator
from treys.lookup import LookupTable

EVALUATOR = Evaluator()
ACE_HIGH_STRAIGHT = LookupTable.MAX_FLUSH + 1  # treys numbers hands from the best down


def solve(cards):
    # The library names the best hand, and a flush would hide a straight. Deal the suits afresh.
    ranks = sorted(card[0] for card in cards)
    hand = [Card.new(rank + "cdhs"[index % 4]) for index, rank in enumerate(ranks)]
    below_ace_high = EVALUATOR.evaluate(hand[:2], hand[2:]) - ACE_HIGH_STRAIGHT
    return 14 - below_ace_high if 0 <= below_ace_high < 10 else 0
