// Money split in BigInt, with no sort: a party gets a spare unit when fewer parties have a better
// claim than there are units to spare.

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0n);

function toUnits(text, places) {
  const [, whole, fraction = "", exponent = "0"] = /^[-+]?(\d*)\.?(\d*)(?:e(.+))?$/i.exec(text);
  const shift = places + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction);
  return shift >= 0 ? digits * 10n ** BigInt(shift) : digits / 10n ** BigInt(-shift);
}

function toDecimal(sign, units, places) {
  const digits = String(units).padStart(places + 1, "0");
  const text = places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
  return { $decimal: units ? sign + text : text };
}

// places arrives as a number when it is given by position, and in an object when by keyword.
export function solve(amount, weights, options = {}) {
  const places = typeof options === "number" ? options : (options.places ?? 2);
  const sign = amount.$decimal.startsWith("-") ? "-" : "";
  const units = toUnits(amount.$decimal, places);
  const whole = sum(weights.map(BigInt));
  const products = weights.map((weight) => units * BigInt(weight));
  const claims = products.map((product) => product % whole);
  const spare = sum(claims) / whole;
  return claims.map((claim, i) => {
    const ahead = claims.filter((other, j) => other > claim || (other === claim && j < i)).length;
    return toDecimal(sign, products[i] / whole + (ahead < spare ? 1n : 0n), places);
  });
}
