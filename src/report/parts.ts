// A large tree is drawn as parts that each fit a page, the busiest branches first.

import type { OutlineNode } from "../review/outline.ts";

/** Where a part stops short: the leaves left out, and the number of the part that goes on, if one does. */
export interface CollapsedSubtree {
  readonly leaves: number;
  part?: number;
}

/** A branch as one part shows it. */
export interface Twig {
  /** Its place in the outline. */
  readonly index: number;
  readonly depth: number;
  readonly children: Twig[];
  folded?: CollapsedSubtree;
}

/** Twigs from the root outwards, each after its parent. */
export type TreePart = readonly Twig[];

export interface PartLimits {
  readonly ends: number;
  readonly depth: number;
}

interface SubtreeShape {
  readonly children: number[];
  leaves: number;
  height: number;
}

function shapesOf(outline: readonly OutlineNode[]): SubtreeShape[] {
  const shapes = outline.map(({ verdict }): SubtreeShape => ({ children: [], leaves: verdict ? 1 : 0, height: 0 }));
  for (let index = outline.length - 1; index > 0; index--) {
    const parent = shapes[outline[index].parent];
    parent.children.push(index);
    parent.leaves += shapes[index].leaves;
    parent.height = Math.max(parent.height, shapes[index].height + 1);
  }
  for (const { children } of shapes) children.reverse();
  return shapes;
}

function partFrom(
  root: number,
  outline: readonly OutlineNode[],
  shapes: readonly SubtreeShape[],
  room: PartLimits,
): TreePart {
  // A little crowding is better than a second part for the last few leaves.
  const whole = shapes[root].leaves <= 1.5 * room.ends && shapes[root].height <= room.depth + 1;
  const twigs: Twig[] = [{ index: root, depth: 0, children: [] }];
  const waiting = [...twigs];
  let ends = 1;
  for (let twig = waiting.pop(); twig; twig = waiting.pop()) {
    const { children, leaves, height } = shapes[twig.index];
    if (children.length === 0) continue;
    const full = twig.depth >= room.depth || ends + children.length - 1 > room.ends;
    const lastFork = height === 1 && leaves === 2;
    if (full && twig.depth > 0 && !whole && !lastFork) {
      twig.folded = { leaves };
      continue;
    }
    ends += children.length - 1;
    for (const index of children) {
      const child = { index, depth: twig.depth + 1, children: [] };
      for (const list of [twig.children, twigs, waiting]) list.push(child);
    }
    waiting.sort((a, b) => (outline[a.index].rows ?? 0) - (outline[b.index].rows ?? 0));
  }
  return twigs;
}

/** At most `most` parts. The first starts at the root, and a part's number is its place from 1. */
export function partsOf(outline: readonly OutlineNode[], room: PartLimits, most: number): TreePart[] {
  const shapes = shapesOf(outline);
  const parts = [partFrom(0, outline, shapes, room)];
  for (const part of parts) {
    for (const { index, folded } of part.toSorted((a, b) => a.index - b.index)) {
      if (folded && parts.length < most) folded.part = parts.push(partFrom(index, outline, shapes, room));
    }
  }
  return parts;
}
