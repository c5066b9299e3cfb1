// Interns ranges. An extent is a box's range along one feature. Two trees can cross in a million boxes, but in few
// distinct ranges, so each extent is made once, and boxes are compared and hashed by their extents' identities.

import type { Feature, Side, Test } from "../../model/model.ts";
import { hasValues, narrowRange, type Range, wholeRange } from "../../model/region.ts";

export interface Extent {
  readonly feature: number;
  readonly range: Range;
  /** 30 scattered bits; 0 for a feature's whole range. */
  readonly hash: number;
  /** What each test met so far sends left and right. */
  readonly halves: Map<Test, readonly (Extent | undefined)[]>;
}

/** A box of inputs: an extent for each constrained feature. */
export type Extents = readonly Extent[];

export function holds(range: Range, value: number): boolean {
  if (Number.isNaN(value)) return range.missing;
  return range.kind === "number" ? range.above < value && value <= range.atMost : range.codes.includes(value);
}

/** The side that all of a range of numbers takes, where that is plain. Most steps of an overlay end here. */
export function plainSide(range: Range, test: Test): Side | undefined {
  if (range.kind !== "number" || test.kind !== "number") return undefined;
  const side = range.atMost <= test.threshold ? "left" : range.above >= test.threshold ? "right" : undefined;
  return !range.missing || test.missing === side ? side : undefined;
}

/** The union of two disjoint ranges, if the union is a single range. */
function union(a: Range, b: Range): Range | undefined {
  const missing = a.missing || b.missing;
  if (!hasValues(a) || !hasValues(b)) return { ...(hasValues(a) ? a : b), missing };
  if (a.kind === "category" && b.kind === "category") {
    return { kind: "category", codes: a.codes.concat(b.codes).sort((x, y) => x - y), missing };
  }
  if (a.kind !== "number" || b.kind !== "number" || (a.atMost !== b.above && b.atMost !== a.above)) return undefined;
  return { kind: "number", above: Math.min(a.above, b.above), atMost: Math.max(a.atMost, b.atMost), missing };
}

/** The rest of `whole`, if `part` lies within `whole` and the remainder is a single range. */
function remainder(whole: Range, part: Range): Range | undefined {
  if (part.missing && !whole.missing) return undefined;
  const missing = whole.missing && !part.missing;
  if (!hasValues(part)) return { ...whole, missing };
  if (whole.kind === "category" && part.kind === "category") {
    const taken = new Set(part.codes);
    const codes = whole.codes.filter((code) => !taken.has(code));
    return codes.length + taken.size === whole.codes.length ? { kind: "category", codes, missing } : undefined;
  }
  if (whole.kind !== "number" || part.kind !== "number") return undefined;
  if (part.above === whole.above && part.atMost <= whole.atMost) return { ...whole, above: part.atMost, missing };
  return part.atMost === whole.atMost && part.above > whole.above
    ? { ...whole, atMost: part.above, missing }
    : undefined;
}

function rangeKey(range: Range): string {
  if (!hasValues(range)) return "";
  return `${range.missing} ${range.kind === "number" ? `${range.above} ${range.atMost}` : range.codes}`;
}

/** Makes the extents of one list of features. */
export class ExtentTable {
  readonly #made = new Map<string, Extent>();
  readonly #wholes: Extents;

  constructor(features: readonly Feature[]) {
    this.#wholes = features.map((feature, index) => this.#extent(index, wholeRange(feature), 0));
  }

  #extent(feature: number, range: Range, serial = this.#made.size): Extent {
    const key = `${feature} ${rangeKey(range)}`;
    let extent = this.#made.get(key);
    if (!extent) {
      const mixed = Math.imul(serial, 0x9e3779b1);
      extent = { feature, range, hash: Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 2, halves: new Map() };
      this.#made.set(key, extent);
    }
    return extent;
  }

  /** A box's extent along `feature`. */
  along(extents: Extents, feature: number): Extent {
    for (const extent of extents) if (extent.feature === feature) return extent;
    return this.#wholes[feature];
  }

  /** The box with `extent` in place of its old extent along that feature. */
  replace(extents: Extents, extent: Extent): Extents {
    if (extent === this.#wholes[extent.feature]) return extents.filter(({ feature }) => feature !== extent.feature);
    let at = 0;
    while (at < extents.length && extents[at].feature !== extent.feature) at++;
    return extents.toSpliced(at, 1, extent);
  }

  /** The features on which two boxes differ, as far as the first `most`. */
  differences(a: Extents, b: Extents, most: number): number[] {
    const features: number[] = [];
    for (const extent of a) if (!b.includes(extent) && features.push(extent.feature) === most) return features;
    for (const extent of b) {
      if (!a.includes(extent) && !features.includes(extent.feature) && features.push(extent.feature) === most) break;
    }
    return features;
  }

  halves(extent: Extent, test: Test): readonly (Extent | undefined)[] {
    let halves = extent.halves.get(test);
    if (!halves) {
      halves = (["left", "right"] as const).map((side) => {
        const range = narrowRange(extent.range, test, side);
        return range.missing || hasValues(range) ? this.#extent(extent.feature, range) : undefined;
      });
      extent.halves.set(test, halves);
    }
    return halves;
  }

  union(a: Extent, b: Extent): Extent | undefined {
    const range = union(a.range, b.range);
    return range && this.#extent(a.feature, range);
  }

  remainder(whole: Extent, part: Extent): Extent | undefined {
    const range = remainder(whole.range, part.range);
    return range && this.#extent(whole.feature, range);
  }
}
