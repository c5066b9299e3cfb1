// Interns spans. An extent is a box's span along one feature. Two trees can cross in a million boxes, but in few
// distinct spans, so each extent is made once, and boxes are compared and hashed by their extents' identities.

import type { Test } from "../../model/model.ts";
import { isEmpty, narrowSpan, remainder, type SharedFeature, type Span, spanKey, union, wholeSpan } from "./spans.ts";

export interface Extent {
  readonly feature: number;
  readonly span: Span;
  /** 30 scattered bits; 0 for a feature's whole span. */
  readonly hash: number;
  /** What each test met so far sends left and right. */
  readonly halves: Map<Test, readonly (Extent | undefined)[]>;
}

/** A box of inputs: an extent for each constrained feature. */
export type Extents = readonly Extent[];

/** Makes the extents of one list of features. */
export class ExtentTable {
  readonly #made = new Map<string, Extent>();
  readonly #wholes: Extents;

  constructor(features: readonly SharedFeature[]) {
    this.#wholes = features.map((feature, index) => this.#extent(index, wholeSpan(feature), 0));
  }

  #extent(feature: number, span: Span, serial = this.#made.size): Extent {
    const key = `${feature} ${spanKey(span)}`;
    let extent = this.#made.get(key);
    if (!extent) {
      const mixed = Math.imul(serial, 0x9e3779b1);
      extent = { feature, span, hash: Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 2, halves: new Map() };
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
        const span = narrowSpan(extent.span, test, side);
        return isEmpty(span) ? undefined : this.#extent(extent.feature, span);
      });
      extent.halves.set(test, halves);
    }
    return halves;
  }

  union(a: Extent, b: Extent): Extent | undefined {
    const span = union(a.span, b.span);
    return span && this.#extent(a.feature, span);
  }

  remainder(whole: Extent, part: Extent): Extent | undefined {
    const span = remainder(whole.span, part.span);
    return span && this.#extent(whole.feature, span);
  }
}
