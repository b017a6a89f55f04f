id: poker-straight
text: |
  Find the best straight in a poker hand. The one argument is a list of five, six or seven
  different cards, each a rank (2 to 9, T, J, Q, K, A) and then a suit. T, J, Q, K and A count as
  10 to 14. A straight is five consecutive ranks, in any suits. The ace may also stand below the
  two, so A-2-3-4-5 (the wheel) is a straight that ends on 5, but no straight runs through the ace.
  The answer is the rank on which the highest straight ends, and 0 for a hand without one.
entry: solve
generator: generate.py
