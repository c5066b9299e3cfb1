// The bound on an ensemble's totals, which proves that fixed-point sums do not overflow.

import type { Ensemble, Tree } from "./model.ts";

/** A bound on the magnitude of every total, at every step of the sum. */
export function totalsBound(trees: readonly Tree[], { base, combine }: Pick<Ensemble, "base" | "combine">): number {
  const bounds = base.map(Math.abs);
  for (const tree of trees) {
    const most: number[] = base.map(() => (combine === "vote" ? 1 : 0));
    for (const node of combine === "vote" ? [] : tree.nodes) {
      if (node.kind === "split") continue;
      const { value, shares } = node;
      if (combine === "sum") most[tree.output] = Math.max(most[tree.output], Math.abs(value));
      else
        for (let label = 0; shares && label < shares.length; label++)
          if (shares[label] > most[label]) most[label] = shares[label];
    }
    for (const total of bounds.keys()) bounds[total] += most[total];
  }
  return Math.max(...bounds);
}
