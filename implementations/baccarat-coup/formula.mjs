// Baccarat, with the tableau as a formula: count a third card of 8 or 9 as -2 or -1, halve it
// toward zero and add 3. The banker draws on any total up to the result.

const value = (card) => "A23456789".indexOf(card[0]) + 1;
const score = (hand) => hand.reduce((sum, card) => sum + value(card), 0) % 10;

function bankerLimit(thirdCard) {
  if (thirdCard === undefined) return 5;
  const points = value(thirdCard);
  return 3 + Math.trunc((points >= 8 ? points - 10 : points) / 2);
}

export function solve(deal) {
  const [player, banker, shoe] = deal.map((cards) => [...cards]);
  if (score(player) < 8 && score(banker) < 8) {
    if (score(player) < 6) player.push(shoe.shift());
    if (score(banker) <= bankerLimit(player[2])) banker.push(shoe.shift());
  }
  const winner = ["banker", "tie", "player"][Math.sign(score(player) - score(banker)) + 1];
  return [score(player), score(banker), winner, deal[2].length - shoe.length];
}
