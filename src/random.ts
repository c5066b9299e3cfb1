// A seeded random number generator (SplitMix32), and the Fisher-Yates shuffle.

/** A seeded source of numbers in [0, 1). */
export type Random = () => number;

function scramble(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return mixed ^ (mixed >>> 15);
}

/** The same `seeds` give the same numbers everywhere. Add a seed to get an unrelated stream, such as one per tree. */
export function seededRandom(...seeds: number[]): Random {
  let state = seeds.reduce((mixed, seed) => scramble(mixed + scramble(seed + 1)), 0x9e3779b9 | 0);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return (scramble(state) >>> 0) / 0x100000000;
  };
}

/** Shuffles `items` in place. */
export function shuffle<Items extends { length: number; [index: number]: number }>(
  items: Items,
  random: Random,
): Items {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    const item = items[last];
    items[last] = items[other];
    items[other] = item;
  }
  return items;
}
