// Month arithmetic that lets Date roll over, and steps back when it did.

export function solve(start, months) {
  const date = new Date(`${start.$date}T00:00:00Z`);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  // Day 0 is the last day of the month before.
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return { $date: date.toISOString().slice(0, 10) };
}
