// The best straight, by walking up the ranks and counting how many in a row the hand holds.

const LADDER = [..."A23456789TJQKA"];

export function solve(cards) {
  let streak = 0;
  let best = 0;
  LADDER.forEach((rank, index) => {
    streak = cards.some((card) => card.startsWith(rank)) ? streak + 1 : 0;
    if (streak >= 5) best = index + 1;
  });
  return best;
}
