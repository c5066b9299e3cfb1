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
  /** It takes the categories that its siblings do not list, and comes after them. */
  readonly takesRest?: boolean;
  folded?: CollapsedSubtree;
}

/** Twigs from the root outwards, each after its parent. */
export type TreePart = readonly Twig[];

export interface PartLimits {
  readonly ends: number;
  readonly depth: number;
  /** Whether a part can be drawn legibly. One that cannot is made shallower, if that helps. */
  readonly fits?: (part: TreePart) => boolean;
}

/** A tree of up to this many leaves is never divided. */
const SMALL_TREE = 16;
const SHORT_LIST = 4;

interface SubtreeShape {
  readonly children: number[];
  leaves: number;
  height: number;
  /** The child that takes the rest of the categories. */
  rest?: number;
}

/** Of a fork's branches, the one with the longest list of categories, if that is long. The others' lists imply it. */
function restOf(children: readonly number[], outline: readonly OutlineNode[]): number | undefined {
  const length = (child: number): number => {
    const { condition } = outline[child];
    return condition?.kind === "category" ? condition.categories.length + (condition.except ? 0.5 : 0) : 0;
  };
  if (children.length < 2) return undefined;
  const longest = children.reduce((a, b) => (length(b) >= length(a) ? b : a));
  return length(longest) > SHORT_LIST ? longest : undefined;
}

function shapesOf(outline: readonly OutlineNode[]): SubtreeShape[] {
  const shapes = outline.map(({ verdict }): SubtreeShape => ({ children: [], leaves: verdict ? 1 : 0, height: 0 }));
  for (let index = outline.length - 1; index > 0; index--) {
    const parent = shapes[outline[index].parent];
    parent.children.push(index);
    parent.leaves += shapes[index].leaves;
    parent.height = Math.max(parent.height, shapes[index].height + 1);
  }
  for (const shape of shapes) {
    const rest = restOf(shape.children.reverse(), outline);
    shape.rest = rest;
    shape.children.sort((a, b) => Number(a === rest) - Number(b === rest));
  }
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
    const { children, leaves, height, rest } = shapes[twig.index];
    if (children.length === 0) continue;
    const full = twig.depth >= room.depth || ends + children.length - 1 > room.ends;
    const lastFork = height === 1 && leaves === 2;
    if (full && twig.depth > 0 && !whole && !lastFork) {
      twig.folded = { leaves };
      continue;
    }
    ends += children.length - 1;
    for (const index of children) {
      const child = { index, depth: twig.depth + 1, children: [], takesRest: index === rest };
      for (const list of [twig.children, twigs, waiting]) list.push(child);
    }
    waiting.sort((a, b) => (outline[a.index].rows ?? 0) - (outline[b.index].rows ?? 0));
  }
  return twigs;
}

/** At most `most` parts. The first starts at the root, and a part's number is its place from 1. */
export function partsOf(outline: readonly OutlineNode[], room: PartLimits, most: number): TreePart[] {
  const shapes = shapesOf(outline);
  if (shapes[0].leaves <= SMALL_TREE) return [partFrom(0, outline, shapes, { ends: Infinity, depth: Infinity })];
  const fitting = (root: number): TreePart => {
    for (let depth = room.depth; room.fits && depth > 0; depth--) {
      const part = partFrom(root, outline, shapes, { ends: room.ends, depth });
      if (room.fits(part)) return part;
    }
    return partFrom(root, outline, shapes, room);
  };
  const parts = [fitting(0)];
  for (const part of parts) {
    for (const { index, folded } of part.toSorted((a, b) => a.index - b.index)) {
      if (folded && parts.length < most) folded.part = parts.push(fitting(index));
    }
  }
  return parts;
}
