id: poker-paired-ranks
title: A pair carries into the next rank
topic: Card games
symptom: A straight with a paired rank is missed, and a pair can stand in for the rank above it.
root_cause: Bits are added to the mask, not set in it, so two cards of one rank carry.
why_it_matters: >-
  Adding powers of two builds a set only while nothing repeats, and most seven-card hands repeat a
  rank.
scope: A constructed example. It covers straights only, not the other kinds of hand.
contract: poker-straight
fixtures:
  - {name: no pair, input: [5c, 6d, 7h, 8s, 9c], expected: 9}
  - {name: pair outside the straight, input: [5c, 6d, 7h, 8s, 9c, 2d, 2h], expected: 9}
  - {name: pair at the bottom, input: [5c, 5d, 6h, 7s, 8c, 9d], expected: 9}
  - {name: pair at the top, input: [5c, 6d, 7h, 8s, 9c, 9d], expected: 9}
  - {name: three of a kind inside, input: [5c, 6d, 7h, 7s, 7c, 8d, 9h], expected: 9}
  - {name: pair below a missing rank, input: [4c, 4d, 6h, 7s, 8c, 9d], expected: 0}
  - {name: two aces and a wheel, input: [Ac, Ad, 2h, 3s, 4c, 5d], expected: 5}
stages:
  failing:
    edit:
      - old: "held |= 1 << RANKS[symbol]"
        new: "held += 1 << RANKS[symbol]"
  unsuccessful:
    note: >-
      Exclusive or never carries, so no rank is invented, but the second card of a pair cancels the
      first.
    edit:
      - old: "held |= 1 << RANKS[symbol]"
        new: "held ^= 1 << RANKS[symbol]"
  repaired:
    note: Set each bit with or, which gives the same mask however often a rank occurs.
    file: repair.py
