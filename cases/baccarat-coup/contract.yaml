id: baccarat-coup
text: |
  Play one coup of baccarat. The one argument is [player, banker, shoe]: two cards for each hand,
  and the next two cards of the shoe. A card is a rank (A, 2 to 9, T, J, Q, K) and then a suit.
  An ace is worth 1, a ten or a court card 0, and any other card its number. A hand's total is the
  last digit of its sum.

  When either hand starts on 8 or 9, nobody draws. Otherwise the player takes a card on 5 or less.
  Against a player who stands, the banker does the same. Against a player who draws, the banker's
  move depends on the value of that one card:

    banker's total   takes a card against
    0, 1, 2          any value
    3                any value but 8
    4                2 to 7
    5                4 to 7
    6                6 or 7
    7                none

  Cards leave the shoe in order. The answer is a list of four: the player's final total, the
  banker's, "player" or "banker" for the higher one or else "tie", and how many cards left the shoe.
entry: solve
generator: generate.py
