// Roman numerals, read leniently and accepted only if the value is written back the same way.

class ValueError extends Error {
  name = "ValueError";
}

const TOKENS = {
  M: 1000, CM: 900, D: 500, CD: 400,
  C: 100, XC: 90, L: 50, XL: 40,
  X: 10, IX: 9, V: 5, IV: 4,
  I: 1,
};

function write(value) {
  let numeral = "";
  for (const [token, worth] of Object.entries(TOKENS)) {
    numeral += token.repeat(Math.floor(value / worth));
    value %= worth;
  }
  return numeral;
}

export function solve(numeral) {
  if (/[^IVXLCDM]/.test(numeral)) {
    throw new ValueError(`unknown symbol in ${JSON.stringify(numeral)}`);
  }
  const tokens = numeral.match(/C[MD]|X[CL]|I[XV]|./g) ?? [];
  const value = tokens.reduce((sum, token) => sum + TOKENS[token], 0);
  if (value < 1 || value > 3999 || write(value) !== numeral) {
    throw new ValueError(`malformed numeral ${JSON.stringify(numeral)}`);
  }
  return value;
}
