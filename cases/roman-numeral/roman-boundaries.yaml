id: roman-boundaries
title: Every digit in every place, and the nearest wrong spellings
topic: Parsing
scope: >-
  Constructed examples. Each standard digit alone, the largest and longest numerals, and each way to
  overfill or misorder a place.
contract: roman-numeral
fixtures:
  accepted:
    - {name: I, input: "I", expected: 1}
    - {name: II, input: "II", expected: 2}
    - {name: III, input: "III", expected: 3}
    - {name: IV, input: "IV", expected: 4}
    - {name: V, input: "V", expected: 5}
    - {name: VI, input: "VI", expected: 6}
    - {name: VII, input: "VII", expected: 7}
    - {name: VIII, input: "VIII", expected: 8}
    - {name: IX, input: "IX", expected: 9}
    - {name: X, input: "X", expected: 10}
    - {name: XX, input: "XX", expected: 20}
    - {name: XXX, input: "XXX", expected: 30}
    - {name: XL, input: "XL", expected: 40}
    - {name: L, input: "L", expected: 50}
    - {name: LX, input: "LX", expected: 60}
    - {name: LXX, input: "LXX", expected: 70}
    - {name: LXXX, input: "LXXX", expected: 80}
    - {name: XC, input: "XC", expected: 90}
    - {name: C, input: "C", expected: 100}
    - {name: CC, input: "CC", expected: 200}
    - {name: CCC, input: "CCC", expected: 300}
    - {name: CD, input: "CD", expected: 400}
    - {name: D, input: "D", expected: 500}
    - {name: DC, input: "DC", expected: 600}
    - {name: DCC, input: "DCC", expected: 700}
    - {name: DCCC, input: "DCCC", expected: 800}
    - {name: CM, input: "CM", expected: 900}
    - {name: M, input: "M", expected: 1000}
    - {name: MM, input: "MM", expected: 2000}
    - {name: MMM, input: "MMM", expected: 3000}
    - {name: longest, input: "MMMDCCCLXXXVIII", expected: 3888}
    - {name: largest, input: "MMMCMXCIX", expected: 3999}
  refused:
    - {name: XXXX, input: "XXXX", raises: ValueError, message: malformed numeral}
    - {name: CCCC, input: "CCCC", raises: ValueError, message: malformed numeral}
    - {name: VIIII, input: "VIIII", raises: ValueError, message: malformed numeral}
    - {name: LXXXX, input: "LXXXX", raises: ValueError, message: malformed numeral}
    - {name: DCCCC, input: "DCCCC", raises: ValueError, message: malformed numeral}
    - {name: LL, input: "LL", raises: ValueError, message: malformed numeral}
    - {name: DD, input: "DD", raises: ValueError, message: malformed numeral}
    - {name: IL, input: "IL", raises: ValueError, message: malformed numeral}
    - {name: IM, input: "IM", raises: ValueError, message: malformed numeral}
    - {name: XD, input: "XD", raises: ValueError, message: malformed numeral}
    - {name: VL, input: "VL", raises: ValueError, message: malformed numeral}
    - {name: LC, input: "LC", raises: ValueError, message: malformed numeral}
    - {name: DM, input: "DM", raises: ValueError, message: malformed numeral}
    - {name: IVI, input: "IVI", raises: ValueError, message: malformed numeral}
    - {name: IXI, input: "IXI", raises: ValueError, message: malformed numeral}
    - {name: XLX, input: "XLX", raises: ValueError, message: malformed numeral}
    - {name: XCX, input: "XCX", raises: ValueError, message: malformed numeral}
    - {name: CDC, input: "CDC", raises: ValueError, message: malformed numeral}
    - {name: CMC, input: "CMC", raises: ValueError, message: malformed numeral}
    - {name: CMD, input: "CMD", raises: ValueError, message: malformed numeral}
    - {name: IXIX, input: "IXIX", raises: ValueError, message: malformed numeral}
    - {name: MDCLXVIM, input: "MDCLXVIM", raises: ValueError, message: malformed numeral}
    - {name: N for zero, input: "N", raises: ValueError, message: unknown symbol}
    - {name: a digit, input: "X3", raises: ValueError, message: unknown symbol}
    - {name: minus sign, input: "-I", raises: ValueError, message: unknown symbol}
    - {name: Unicode numeral, input: "\u2163", raises: ValueError, message: unknown symbol}
    - name: all seven symbols and one more
      input: "MDCLXVIJ"
      raises: ValueError
      message: unknown symbol
