id: baccarat-tableau
title: Every cell of the drawing rules
topic: Card games
scope: >-
  Constructed examples. One coup for each banker total and third card, and for each pair of starting
  totals around the player's limit and the naturals.
contract: baccarat-coup
fixtures:
  third-card:
    - name: banker 0 against third card 0
      input: [[TC, TD], [TH, TS], [TC, AD]]
      expected: [0, 1, banker, 2]
    - name: banker 0 against third card 1
      input: [[2C, 9D], [3H, 7S], [AC, 3D]]
      expected: [2, 3, banker, 2]
    - name: banker 0 against third card 2
      input: [[4C, 8D], [6H, 4S], [2C, 5D]]
      expected: [4, 5, banker, 2]
    - name: banker 0 against third card 3
      input: [[6C, 7D], [9H, AS], [3C, 7D]]
      expected: [6, 7, banker, 2]
    - name: banker 0 against third card 4
      input: [[8C, 6D], [2H, 8S], [4C, 9D]]
      expected: [8, 9, banker, 2]
    - name: banker 0 against third card 5
      input: [[TC, 5D], [5H, 5S], [5C, 2D]]
      expected: [0, 2, banker, 2]
    - name: banker 0 against third card 6
      input: [[2C, 8D], [8H, 2S], [6C, 4D]]
      expected: [6, 4, player, 2]
    - name: banker 0 against third card 7
      input: [[4C, 7D], [AH, 9S], [7C, 6D]]
      expected: [8, 6, player, 2]
    - name: banker 0 against third card 8
      input: [[6C, 6D], [4H, 6S], [8C, 8D]]
      expected: [0, 8, banker, 2]
    - name: banker 0 against third card 9
      input: [[8C, 5D], [7H, 3S], [9C, AD]]
      expected: [2, 1, player, 2]
    - name: banker 1 against third card 0
      input: [[AC, TD], [AH, TS], [JC, 2D]]
      expected: [1, 3, banker, 2]
    - name: banker 1 against third card 1
      input: [[3C, 9D], [4H, 7S], [AC, 4D]]
      expected: [3, 5, banker, 2]
    - name: banker 1 against third card 2
      input: [[5C, 8D], [7H, 4S], [2C, 6D]]
      expected: [5, 7, banker, 2]
    - name: banker 1 against third card 3
      input: [[7C, 7D], [TH, AS], [3C, 8D]]
      expected: [7, 9, banker, 2]
    - name: banker 1 against third card 4
      input: [[9C, 6D], [3H, 8S], [4C, AD]]
      expected: [9, 2, player, 2]
    - name: banker 1 against third card 5
      input: [[AC, 9D], [6H, 5S], [5C, 3D]]
      expected: [5, 4, player, 2]
    - name: banker 1 against third card 6
      input: [[3C, 8D], [9H, 2S], [6C, 5D]]
      expected: [7, 6, player, 2]
    - name: banker 1 against third card 7
      input: [[5C, 7D], [2H, 9S], [7C, 7D]]
      expected: [9, 8, player, 2]
    - name: banker 1 against third card 8
      input: [[7C, 6D], [5H, 6S], [8C, 9D]]
      expected: [1, 0, player, 2]
    - name: banker 1 against third card 9
      input: [[9C, 5D], [8H, 3S], [9C, 2D]]
      expected: [3, 3, tie, 2]
    - name: banker 2 against third card 0
      input: [[2C, TD], [2H, TS], [QC, 3D]]
      expected: [2, 5, banker, 2]
    - name: banker 2 against third card 1
      input: [[4C, 9D], [5H, 7S], [AC, 5D]]
      expected: [4, 7, banker, 2]
    - name: banker 2 against third card 2
      input: [[6C, 8D], [8H, 4S], [2C, 7D]]
      expected: [6, 9, banker, 2]
    - name: banker 2 against third card 3
      input: [[8C, 7D], [AH, AS], [3C, 9D]]
      expected: [8, 1, player, 2]
    - name: banker 2 against third card 4
      input: [[TC, TD], [4H, 8S], [4C, 2D]]
      expected: [4, 4, tie, 2]
    - name: banker 2 against third card 5
      input: [[2C, 9D], [7H, 5S], [5C, 4D]]
      expected: [6, 6, tie, 2]
    - name: banker 2 against third card 6
      input: [[4C, 8D], [TH, 2S], [6C, 6D]]
      expected: [8, 8, tie, 2]
    - name: banker 2 against third card 7
      input: [[6C, 7D], [3H, 9S], [7C, 8D]]
      expected: [0, 0, tie, 2]
    - name: banker 2 against third card 8
      input: [[8C, 6D], [6H, 6S], [8C, AD]]
      expected: [2, 3, banker, 2]
    - name: banker 2 against third card 9
      input: [[TC, 5D], [9H, 3S], [9C, 3D]]
      expected: [4, 5, banker, 2]
    - name: banker 3 against third card 0
      input: [[3C, TD], [3H, TS], [KC, 4D]]
      expected: [3, 7, banker, 2]
    - name: banker 3 against third card 1
      input: [[5C, 9D], [6H, 7S], [AC, 6D]]
      expected: [5, 9, banker, 2]
    - name: banker 3 against third card 2
      input: [[7C, 8D], [9H, 4S], [2C, 8D]]
      expected: [7, 1, player, 2]
    - name: banker 3 against third card 3
      input: [[9C, AD], [2H, AS], [3C, AD]]
      expected: [3, 4, banker, 2]
    - name: banker 3 against third card 4
      input: [[AC, TD], [5H, 8S], [4C, 3D]]
      expected: [5, 6, banker, 2]
    - name: banker 3 against third card 5
      input: [[3C, 9D], [8H, 5S], [5C, 5D]]
      expected: [7, 8, banker, 2]
    - name: banker 3 against third card 6
      input: [[5C, 8D], [AH, 2S], [6C, 7D]]
      expected: [9, 0, player, 2]
    - name: banker 3 against third card 7
      input: [[7C, 7D], [4H, 9S], [7C, 9D]]
      expected: [1, 2, banker, 2]
    - name: banker 3 against third card 8
      input: [[9C, 6D], [7H, 6S], [8C, 2D]]
      expected: [3, 3, tie, 1]
    - name: banker 3 against third card 9
      input: [[AC, 9D], [TH, 3S], [9C, 4D]]
      expected: [9, 7, player, 2]
    - name: banker 4 against third card 0
      input: [[4C, TD], [4H, TS], [TC, 5D]]
      expected: [4, 4, tie, 1]
    - name: banker 4 against third card 1
      input: [[6C, 9D], [7H, 7S], [AC, 7D]]
      expected: [6, 4, player, 1]
    - name: banker 4 against third card 2
      input: [[8C, 2D], [TH, 4S], [2C, 9D]]
      expected: [2, 3, banker, 2]
    - name: banker 4 against third card 3
      input: [[TC, AD], [3H, AS], [3C, 2D]]
      expected: [4, 6, banker, 2]
    - name: banker 4 against third card 4
      input: [[2C, TD], [6H, 8S], [4C, 4D]]
      expected: [6, 8, banker, 2]
    - name: banker 4 against third card 5
      input: [[4C, 9D], [9H, 5S], [5C, 6D]]
      expected: [8, 0, player, 2]
    - name: banker 4 against third card 6
      input: [[6C, 8D], [2H, 2S], [6C, 8D]]
      expected: [0, 2, banker, 2]
    - name: banker 4 against third card 7
      input: [[8C, 7D], [5H, 9S], [7C, AD]]
      expected: [2, 5, banker, 2]
    - name: banker 4 against third card 8
      input: [[TC, TD], [8H, 6S], [8C, 3D]]
      expected: [8, 4, player, 1]
    - name: banker 4 against third card 9
      input: [[2C, 9D], [AH, 3S], [9C, 5D]]
      expected: [0, 4, banker, 1]
    - name: banker 5 against third card 0
      input: [[5C, TD], [5H, TS], [JC, 6D]]
      expected: [5, 5, tie, 1]
    - name: banker 5 against third card 1
      input: [[7C, 3D], [8H, 7S], [AC, 8D]]
      expected: [1, 5, banker, 1]
    - name: banker 5 against third card 2
      input: [[9C, 2D], [AH, 4S], [2C, AD]]
      expected: [3, 5, banker, 1]
    - name: banker 5 against third card 3
      input: [[AC, AD], [4H, AS], [3C, 3D]]
      expected: [5, 5, tie, 1]
    - name: banker 5 against third card 4
      input: [[3C, TD], [7H, 8S], [4C, 5D]]
      expected: [7, 0, player, 2]
    - name: banker 5 against third card 5
      input: [[5C, 9D], [TH, 5S], [5C, 7D]]
      expected: [9, 2, player, 2]
    - name: banker 5 against third card 6
      input: [[7C, 8D], [3H, 2S], [6C, 9D]]
      expected: [1, 4, banker, 2]
    - name: banker 5 against third card 7
      input: [[9C, AD], [6H, 9S], [7C, 2D]]
      expected: [7, 7, tie, 2]
    - name: banker 5 against third card 8
      input: [[AC, TD], [9H, 6S], [8C, 4D]]
      expected: [9, 5, player, 1]
    - name: banker 5 against third card 9
      input: [[3C, 9D], [2H, 3S], [9C, 6D]]
      expected: [1, 5, banker, 1]
    - name: banker 6 against third card 0
      input: [[6C, 4D], [6H, TS], [QC, 7D]]
      expected: [0, 6, banker, 1]
    - name: banker 6 against third card 1
      input: [[8C, 3D], [9H, 7S], [AC, 9D]]
      expected: [2, 6, banker, 1]
    - name: banker 6 against third card 2
      input: [[TC, 2D], [2H, 4S], [2C, 2D]]
      expected: [4, 6, banker, 1]
    - name: banker 6 against third card 3
      input: [[2C, AD], [5H, AS], [3C, 4D]]
      expected: [6, 6, tie, 1]
    - name: banker 6 against third card 4
      input: [[4C, TD], [8H, 8S], [4C, 6D]]
      expected: [8, 6, player, 1]
    - name: banker 6 against third card 5
      input: [[6C, 9D], [AH, 5S], [5C, 8D]]
      expected: [0, 6, banker, 1]
    - name: banker 6 against third card 6
      input: [[8C, 2D], [4H, 2S], [6C, AD]]
      expected: [6, 7, banker, 2]
    - name: banker 6 against third card 7
      input: [[TC, AD], [7H, 9S], [7C, 3D]]
      expected: [8, 9, banker, 2]
    - name: banker 6 against third card 8
      input: [[2C, TD], [TH, 6S], [8C, 5D]]
      expected: [0, 6, banker, 1]
    - name: banker 6 against third card 9
      input: [[4C, 9D], [3H, 3S], [9C, 7D]]
      expected: [2, 6, banker, 1]
    - name: banker 7 against third card 0
      input: [[7C, 4D], [7H, TS], [KC, 8D]]
      expected: [1, 7, banker, 1]
    - name: banker 7 against third card 1
      input: [[9C, 3D], [TH, 7S], [AC, AD]]
      expected: [3, 7, banker, 1]
    - name: banker 7 against third card 2
      input: [[AC, 2D], [3H, 4S], [2C, 3D]]
      expected: [5, 7, banker, 1]
    - name: banker 7 against third card 3
      input: [[3C, AD], [6H, AS], [3C, 5D]]
      expected: [7, 7, tie, 1]
    - name: banker 7 against third card 4
      input: [[5C, TD], [9H, 8S], [4C, 7D]]
      expected: [9, 7, player, 1]
    - name: banker 7 against third card 5
      input: [[7C, 3D], [2H, 5S], [5C, 9D]]
      expected: [5, 7, banker, 1]
    - name: banker 7 against third card 6
      input: [[9C, 2D], [5H, 2S], [6C, 2D]]
      expected: [7, 7, tie, 1]
    - name: banker 7 against third card 7
      input: [[AC, AD], [8H, 9S], [7C, 4D]]
      expected: [9, 7, player, 1]
    - name: banker 7 against third card 8
      input: [[3C, TD], [AH, 6S], [8C, 6D]]
      expected: [1, 7, banker, 1]
    - name: banker 7 against third card 9
      input: [[5C, 9D], [4H, 3S], [9C, 8D]]
      expected: [3, 7, banker, 1]
  starting-totals:
    - {name: player 5 and banker 0, input: [[5C, TD], [6H, 4S], [6C, AD]], expected: [1, 1, tie, 2]}
    - name: player 5 and banker 1
      input: [[8C, 7D], [7H, 4S], [7C, 2D]]
      expected: [2, 3, banker, 2]
    - name: player 5 and banker 2
      input: [[AC, 4D], [8H, 4S], [8C, 3D]]
      expected: [3, 5, banker, 2]
    - name: player 5 and banker 3
      input: [[4C, AD], [9H, 4S], [9C, 4D]]
      expected: [4, 7, banker, 2]
    - name: player 5 and banker 4
      input: [[7C, 8D], [TH, 4S], [AC, 5D]]
      expected: [6, 4, player, 1]
    - name: player 5 and banker 5
      input: [[TC, 5D], [AH, 4S], [2C, 6D]]
      expected: [7, 5, player, 1]
    - name: player 5 and banker 6
      input: [[3C, 2D], [2H, 4S], [3C, 7D]]
      expected: [8, 6, player, 1]
    - name: player 5 and banker 7
      input: [[6C, 9D], [3H, 4S], [4C, 8D]]
      expected: [9, 7, player, 1]
    - name: player 5 and banker 8
      input: [[9C, 6D], [4H, 4S], [5C, 9D]]
      expected: [5, 8, banker, 0]
    - name: player 5 and banker 9
      input: [[2C, 3D], [5H, 4S], [6C, AD]]
      expected: [5, 9, banker, 0]
    - name: player 6 and banker 0
      input: [[6C, TD], [7H, 3S], [7C, 2D]]
      expected: [6, 7, banker, 1]
    - name: player 6 and banker 1
      input: [[9C, 7D], [8H, 3S], [8C, 3D]]
      expected: [6, 9, banker, 1]
    - name: player 6 and banker 2
      input: [[2C, 4D], [9H, 3S], [9C, 4D]]
      expected: [6, 1, player, 1]
    - name: player 6 and banker 3
      input: [[5C, AD], [TH, 3S], [AC, 5D]]
      expected: [6, 4, player, 1]
    - {name: player 6 and banker 4, input: [[8C, 8D], [AH, 3S], [2C, 6D]], expected: [6, 6, tie, 1]}
    - name: player 6 and banker 5
      input: [[AC, 5D], [2H, 3S], [3C, 7D]]
      expected: [6, 8, banker, 1]
    - {name: player 6 and banker 6, input: [[4C, 2D], [3H, 3S], [4C, 8D]], expected: [6, 6, tie, 0]}
    - name: player 6 and banker 7
      input: [[7C, 9D], [4H, 3S], [5C, 9D]]
      expected: [6, 7, banker, 0]
    - name: player 6 and banker 8
      input: [[TC, 6D], [5H, 3S], [6C, AD]]
      expected: [6, 8, banker, 0]
    - name: player 6 and banker 9
      input: [[3C, 3D], [6H, 3S], [7C, 2D]]
      expected: [6, 9, banker, 0]
    - name: player 7 and banker 0
      input: [[7C, TD], [8H, 2S], [8C, 3D]]
      expected: [7, 8, banker, 1]
    - name: player 7 and banker 1
      input: [[TC, 7D], [9H, 2S], [9C, 4D]]
      expected: [7, 0, player, 1]
    - name: player 7 and banker 2
      input: [[3C, 4D], [TH, 2S], [AC, 5D]]
      expected: [7, 3, player, 1]
    - name: player 7 and banker 3
      input: [[6C, AD], [AH, 2S], [2C, 6D]]
      expected: [7, 5, player, 1]
    - {name: player 7 and banker 4, input: [[9C, 8D], [2H, 2S], [3C, 7D]], expected: [7, 7, tie, 1]}
    - name: player 7 and banker 5
      input: [[2C, 5D], [3H, 2S], [4C, 8D]]
      expected: [7, 9, banker, 1]
    - name: player 7 and banker 6
      input: [[5C, 2D], [4H, 2S], [5C, 9D]]
      expected: [7, 6, player, 0]
    - {name: player 7 and banker 7, input: [[8C, 9D], [5H, 2S], [6C, AD]], expected: [7, 7, tie, 0]}
    - name: player 7 and banker 8
      input: [[AC, 6D], [6H, 2S], [7C, 2D]]
      expected: [7, 8, banker, 0]
    - name: player 7 and banker 9
      input: [[4C, 3D], [7H, 2S], [8C, 3D]]
      expected: [7, 9, banker, 0]
    - name: player 8 and banker 0
      input: [[8C, TD], [9H, AS], [9C, 4D]]
      expected: [8, 0, player, 0]
    - name: player 8 and banker 1
      input: [[AC, 7D], [TH, AS], [AC, 5D]]
      expected: [8, 1, player, 0]
    - name: player 8 and banker 2
      input: [[4C, 4D], [AH, AS], [2C, 6D]]
      expected: [8, 2, player, 0]
    - name: player 8 and banker 3
      input: [[7C, AD], [2H, AS], [3C, 7D]]
      expected: [8, 3, player, 0]
    - name: player 8 and banker 4
      input: [[TC, 8D], [3H, AS], [4C, 8D]]
      expected: [8, 4, player, 0]
    - name: player 8 and banker 5
      input: [[3C, 5D], [4H, AS], [5C, 9D]]
      expected: [8, 5, player, 0]
    - name: player 8 and banker 6
      input: [[6C, 2D], [5H, AS], [6C, AD]]
      expected: [8, 6, player, 0]
    - name: player 8 and banker 7
      input: [[9C, 9D], [6H, AS], [7C, 2D]]
      expected: [8, 7, player, 0]
    - {name: player 8 and banker 8, input: [[2C, 6D], [7H, AS], [8C, 3D]], expected: [8, 8, tie, 0]}
    - name: player 8 and banker 9
      input: [[5C, 3D], [8H, AS], [9C, 4D]]
      expected: [8, 9, banker, 0]
    - name: player 9 and banker 0
      input: [[9C, TD], [TH, TS], [AC, 5D]]
      expected: [9, 0, player, 0]
    - name: player 9 and banker 1
      input: [[2C, 7D], [AH, TS], [2C, 6D]]
      expected: [9, 1, player, 0]
    - name: player 9 and banker 2
      input: [[5C, 4D], [2H, TS], [3C, 7D]]
      expected: [9, 2, player, 0]
    - name: player 9 and banker 3
      input: [[8C, AD], [3H, TS], [4C, 8D]]
      expected: [9, 3, player, 0]
    - name: player 9 and banker 4
      input: [[AC, 8D], [4H, TS], [5C, 9D]]
      expected: [9, 4, player, 0]
    - name: player 9 and banker 5
      input: [[4C, 5D], [5H, TS], [6C, AD]]
      expected: [9, 5, player, 0]
    - name: player 9 and banker 6
      input: [[7C, 2D], [6H, TS], [7C, 2D]]
      expected: [9, 6, player, 0]
    - name: player 9 and banker 7
      input: [[TC, 9D], [7H, TS], [8C, 3D]]
      expected: [9, 7, player, 0]
    - name: player 9 and banker 8
      input: [[3C, 6D], [8H, TS], [9C, 4D]]
      expected: [9, 8, player, 0]
    - {name: player 9 and banker 9, input: [[6C, 3D], [9H, TS], [AC, 5D]], expected: [9, 9, tie, 0]}
    - name: player 0 and banker 7
      input: [[AC, 9D], [8H, 9S], [5C, 2D]]
      expected: [5, 7, banker, 1]
    - name: player 0 and banker 8
      input: [[4C, 6D], [9H, 9S], [5C, 2D]]
      expected: [0, 8, banker, 0]
    - name: player 0 and banker 9
      input: [[7C, 3D], [TH, 9S], [5C, 2D]]
      expected: [0, 9, banker, 0]
    - name: player 4 and banker 7
      input: [[5C, 9D], [2H, 5S], [5C, 2D]]
      expected: [9, 7, player, 1]
    - name: player 4 and banker 8
      input: [[8C, 6D], [3H, 5S], [5C, 2D]]
      expected: [4, 8, banker, 0]
    - name: player 4 and banker 9
      input: [[AC, 3D], [4H, 5S], [5C, 2D]]
      expected: [4, 9, banker, 0]
