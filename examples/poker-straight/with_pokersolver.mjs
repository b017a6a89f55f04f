// poker-straight, answered by pokersolver: run `npm ci` in this folder.
import pokersolver from "pokersolver";

export function solve(cards) {
  // The library names the best hand, and a flush would hide a straight. Deal the suits afresh.
  const ranks = cards.map((card) => card[0]).sort();
  const hand = pokersolver.Hand.solve(ranks.map((rank, index) => rank + "cdhs"[index % 4]));
  return hand.name === "Straight" ? hand.cards[0].rank + 1 : 0; // its two has the rank 1
}
