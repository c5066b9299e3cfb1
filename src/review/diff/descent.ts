// Takes a box down a long run of a tree's tests at once, by heavy-path decomposition. Along a path each node's region
// lies within the one before, so the last that holds the box is found by bisection.

import type { Tree } from "../../model/model.ts";
import type { Extents, ExtentTable } from "./extents.ts";
import { contains } from "./spans.ts";

export class Descent {
  readonly #table: ExtentTable;
  /** By node: the inputs that reach it, if any do. */
  readonly #regions: (Extents | undefined)[];
  /** By node: its path, which goes on to the larger child at each split, and its place on that path. */
  readonly #paths: number[][];
  readonly #places: Int32Array;

  constructor(table: ExtentTable, { nodes }: Tree) {
    this.#table = table;
    this.#regions = nodes.map((_, index) => (index === 0 ? [] : undefined));
    this.#paths = nodes.map((_, index) => [index]);
    this.#places = new Int32Array(nodes.length);
    const ends = new Int32Array(nodes.length).fill(nodes.length);
    nodes.forEach((node, index) => {
      const region = this.#regions[index];
      if (node.kind === "leaf" || !region) return;
      const { left, right, test } = node;
      [this.#regions[left], this.#regions[right]] = table
        .halves(table.along(region, test.feature), test)
        .map((half) => half && table.replace(region, half));
      [ends[left], ends[right]] = [right, ends[index]];
      const larger = right - left > ends[right] - right ? left : right;
      this.#paths[larger] = this.#paths[index];
      this.#places[larger] = this.#paths[index].push(larger) - 1;
    });
  }

  /** The furthest node along the path of `index` that all of `box` reaches, given that it reaches `index`. */
  furthest(index: number, box: Extents): number {
    const path = this.#paths[index];
    let [low, high] = [this.#places[index], path.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      const reached = this.#regions[path[middle]]?.every(({ feature, span }) =>
        contains(span, this.#table.along(box, feature).span),
      );
      if (reached) low = middle;
      else high = middle - 1;
    }
    return path[low];
  }
}
