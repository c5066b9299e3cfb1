// A coverage-guided search for signals: it varies those that reached a rare node, or came nearest to an unreached one.

import { goesLeft } from "../../model/evaluate.ts";
import type { Row, Tree } from "../../model/model.ts";
import type { Random } from "../../random.ts";
import { pick, type Signal, type SignalSource } from "./signals.ts";

/** A signal for each input. */
export type Signals = readonly Signal[];

/** The best signals so far for one node. */
interface Attempt {
  /** How often the node has been reached or aimed at. */
  count: number;
  /** Below zero if they reached it. It is less the nearer they were to its parent's threshold, where a small fault shows. */
  distance: number;
  signals: Signals;
}

export interface SignalSearch {
  next(): Signals;
  varied(signals: Signals): Signals;
  /** Notes where a window of these signals went. */
  record(signals: Signals, window: Row): void;
}

const FRESH_SHARE = 0.15;
const TOURNAMENT = 24;
/** The trees of a large ensemble test the same statistics over again. */
const MOST_TREES = 16;

export function signalSearch(trees: readonly Tree[], sources: readonly SignalSource[], random: Random): SignalSearch {
  const read = [...sources.keys()].filter((at) => sources[at].read);
  const followed = trees.slice(0, MOST_TREES).map(({ nodes }) => ({ nodes, byNode: [] as Attempt[] }));
  const attempts: Attempt[] = [];
  const varied = (signals: Signals): Signals => {
    if (read.length === 0) return signals;
    const at = pick(read, random);
    const [own, fresh] = [signals[at], sources[at].draw()];
    const key = pick([undefined, ...(Object.keys(fresh) as (keyof Signal)[])], random);
    const share = key === "wave" || random() < 0.5 ? 1 : random() / 2;
    const next = signals.with(at, key ? { ...own, [key]: own[key] + share * (fresh[key] - own[key]) } : fresh);
    return random() < 0.5 ? varied(next) : next;
  };
  return {
    varied,
    next() {
      if (attempts.length === 0 || random() < FRESH_SHARE) return sources.map((source) => source.draw());
      const drawn = Array.from({ length: TOURNAMENT }, () => pick(attempts, random));
      const rarest = drawn.reduce((best, each) => (each.count < best.count ? each : best));
      rarest.count++;
      return varied(rarest.signals);
    },
    record(signals, window) {
      for (const { nodes, byNode } of followed) {
        const note = (index: number, distance: number): Attempt => {
          byNode[index] ??= attempts[attempts.push({ count: 0, distance, signals }) - 1];
          return distance <= byNode[index].distance
            ? Object.assign(byNode[index], { distance, signals })
            : byNode[index];
        };
        for (let node = nodes[0]; node.kind === "split"; ) {
          const { test, left, right } = node;
          const value = window[test.feature];
          const [taken, other] = goesLeft(test, value) ? [left, right] : [right, left];
          const margin = test.kind === "number" ? Math.abs(value - test.threshold) : 0;
          note(other, margin);
          note(taken, -1 / (1 + margin)).count++;
          node = nodes[taken];
        }
      }
    },
  };
}
