// Joins the boxes on the two sides of a split. One side is looked up in an index of the other. A run of lopsided splits
// keeps the longer side's indexes, so a deep tree's boxes are not all gone through again at each level.

import { hasValues, type NumberRange } from "../../model/region.ts";
import type { Extents, ExtentTable } from "./extents.ts";

/** What is known of the inputs that reach one pair of leaves. */
export interface LeafPair {
  /** Stands for the pair of predictions. Only boxes of one kind can join. */
  readonly kind: number;
  /** The rows of the data that lie in the box. */
  readonly rows: readonly number[];
}

export interface Box extends LeafPair {
  readonly extents: Extents;
}

/** Two disjoint boxes as one, if the boxes differ on only one feature and their union along that feature is a span. */
export function joined(table: ExtentTable, a: Box, b: Box): Box | undefined {
  if (a.kind !== b.kind) return undefined;
  const [feature, ...others] = table.differences(a.extents, b.extents, 2);
  const extent = others.length === 0 && table.union(table.along(a.extents, feature), table.along(b.extents, feature));
  return extent ? { kind: a.kind, rows: a.rows.concat(b.rows), extents: table.replace(a.extents, extent) } : undefined;
}

/** A place in a list of boxes. It is empty once its box has joined an earlier one. */
interface Link {
  box: Box | undefined;
  /** The exclusive or of the extents' hashes, so one extent can be taken out of the hash. */
  hash: number;
  next: Link | undefined;
}

/** A box in an index, at the head of those that are alike in all but the index's feature. */
interface Entry {
  readonly link: Link;
  /** The entry is stale when the link holds another. */
  readonly box: Box;
  readonly interval: NumberRange | undefined;
  readonly earlier: Entry | undefined;
  /** Of this entry and the earlier ones, the only three that an interval from beyond them all could join. */
  lowest: Entry | undefined;
  highest: Entry | undefined;
  noInterval: Entry | undefined;
}

type Index = Map<number, Entry>;

/** The boxes under one node, in the order in which they were found. */
export interface BoxList {
  readonly first: Link;
  readonly last: Link;
  /** Counts empty links too. */
  readonly links: number;
  /** By feature. */
  readonly indexes: Map<number, Index> | undefined;
}

/** A side keeps its indexes when it has this many times the other's links. */
const LOPSIDED = 64;

export function listOf(box: Box, hash: number): BoxList {
  const link = { box, hash, next: undefined };
  return { first: link, last: link, links: 1, indexes: undefined };
}

export function boxesIn(list: BoxList | undefined): Box[] {
  const boxes: Box[] = [];
  for (let link = list?.first; link; link = link.next) if (link.box) boxes.push(link.box);
  return boxes;
}

function enter(table: ExtentTable, index: Index, feature: number, link: Link): void {
  const { box } = link;
  if (!box) return;
  const { span, hash } = table.along(box.extents, feature);
  const key = link.hash ^ hash ^ box.kind;
  const earlier = index.get(key);
  const interval = span.kind === "number" && hasValues(span) ? span : undefined;
  const [lowest, highest, noInterval] = [earlier?.lowest, earlier?.highest, earlier?.noInterval];
  const entry: Entry = { link, box, interval, earlier, lowest, highest, noInterval };
  if (!interval) entry.noInterval = entry;
  if (interval && interval.above <= (lowest?.interval?.above ?? Infinity)) entry.lowest = entry;
  if (interval && interval.atMost >= (highest?.interval?.atMost ?? -Infinity)) entry.highest = entry;
  index.set(key, entry);
}

export class Joiner {
  readonly #table: ExtentTable;
  /** How many times two boxes have become one. */
  joins = 0;

  constructor(table: ExtentTable) {
    this.#table = table;
  }

  /** Joins the box in `link` to that of `entry`, if they can join, and leaves the result in the earlier link. */
  #join(link: Link, entry: Entry | undefined, feature: number, linkIsEarlier: boolean): Link | undefined {
    if (!entry || entry.link.box !== entry.box) return undefined;
    const [kept, emptied] = linkIsEarlier ? [link, entry.link] : [entry.link, link];
    const was = kept.box as Box;
    const both = joined(this.#table, was, emptied.box as Box);
    if (!both) return undefined;
    kept.hash ^= this.#table.along(was.extents, feature).hash ^ this.#table.along(both.extents, feature).hash;
    kept.box = both;
    emptied.box = undefined;
    this.joins++;
    return kept;
  }

  /** The link that holds the box of `link`, after any join with a box in `index`. */
  #place(link: Link, index: Index, feature: number, earlier: boolean): Link {
    if (!link.box) return link;
    const { span, hash } = this.#table.along(link.box.extents, feature);
    const head = index.get(link.hash ^ hash ^ link.box.kind);
    if (!head) return link;
    if (span.kind === "number" && hasValues(span)) {
      const touching = this.#join(link, earlier ? head.lowest : head.highest, feature, earlier);
      return touching ?? this.#join(link, head.noInterval, feature, earlier) ?? link;
    }
    let kept: Link | undefined;
    for (let entry: Entry | undefined = head; entry && !kept; entry = entry.earlier) {
      kept = this.#join(link, entry, feature, earlier);
    }
    return kept ?? link;
  }

  /**
   * The boxes of a split's two sides, joined along `feature` if that is given. Two boxes can join only along the feature
   * of the split that separated them, so afterwards no two can; and a changed region that is one box comes out as one.
   */
  merge(left: BoxList, right: BoxList, feature: number | undefined): BoxList {
    const [short, long] = left.links < right.links ? [left, right] : [right, left];
    const lopsided = long.links >= LOPSIDED * short.links;
    const [indexed, sought] = lopsided ? [long, short] : [short, long];
    let indexes = lopsided ? long.indexes : undefined;
    let index = feature === undefined ? undefined : indexes?.get(feature);
    if (feature !== undefined && !index) {
      index = new Map();
      for (let link: Link | undefined = indexed.first; link; link = link.next) enter(this.#table, index, feature, link);
      if (lopsided) indexes = (indexes ?? new Map<number, Index>()).set(feature, index);
    }
    const added: Link[] = [];
    for (let link: Link | undefined = sought.first; link && (index || indexes); link = link.next) {
      const kept = index ? this.#place(link, index, feature as number, sought === left) : link;
      if (indexes) added.push(kept);
    }
    for (const [along, each] of indexes ?? []) for (const link of added) enter(this.#table, each, along, link);
    left.last.next = right.first;
    return { first: left.first, last: right.last, links: left.links + right.links, indexes };
  }
}
