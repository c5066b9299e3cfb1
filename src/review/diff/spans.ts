// Two trees can cross in a million boxes, but in few distinct ranges. So each range is made once, as a span, and
// boxes are compared and hashed by their spans' identities.

import type { Feature, Side, Test } from "../../model/model.ts";
import { hasValues, narrowRange, type Range, wholeRange } from "../../model/region.ts";

export interface Span {
  readonly feature: number;
  readonly range: Range;
  /** 30 scattered bits; 0 for a feature's whole range. */
  readonly hash: number;
  /** What each test met so far sends left and right. */
  readonly halves: Map<Test, readonly (Span | undefined)[]>;
}

/** A box of inputs: a span for each feature that it constrains. */
export type Spans = readonly Span[];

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

/** The union of two disjoint ranges, where one range can say it. */
function union(a: Range, b: Range): Range | undefined {
  const missing = a.missing || b.missing;
  if (!hasValues(a) || !hasValues(b)) return { ...(hasValues(a) ? a : b), missing };
  if (a.kind === "category" && b.kind === "category") {
    return { kind: "category", codes: a.codes.concat(b.codes).sort((x, y) => x - y), missing };
  }
  if (a.kind !== "number" || b.kind !== "number" || (a.atMost !== b.above && b.atMost !== a.above)) return undefined;
  return { kind: "number", above: Math.min(a.above, b.above), atMost: Math.max(a.atMost, b.atMost), missing };
}

/** The rest of `whole`, where `part` lies within it and one range can say what is left. */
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

/** Makes the spans of one list of features. */
export class SpanTable {
  readonly #made = new Map<string, Span>();
  readonly #wholes: Spans;

  constructor(features: readonly Feature[]) {
    this.#wholes = features.map((feature, index) => this.#span(index, wholeRange(feature), 0));
  }

  #span(feature: number, range: Range, serial = this.#made.size): Span {
    const key = `${feature} ${rangeKey(range)}`;
    let span = this.#made.get(key);
    if (!span) {
      const mixed = Math.imul(serial, 0x9e3779b1);
      span = { feature, range, hash: Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 2, halves: new Map() };
      this.#made.set(key, span);
    }
    return span;
  }

  /** What a box asks of `feature`. */
  along(spans: Spans, feature: number): Span {
    for (const span of spans) if (span.feature === feature) return span;
    return this.#wholes[feature];
  }

  /** The box with `span` in place of what it asked of that feature. */
  replace(spans: Spans, span: Span): Spans {
    if (span === this.#wholes[span.feature]) return spans.filter(({ feature }) => feature !== span.feature);
    let at = 0;
    while (at < spans.length && spans[at].feature !== span.feature) at++;
    return spans.toSpliced(at, 1, span);
  }

  /** The features on which two boxes differ, as far as the first `most`. */
  differences(a: Spans, b: Spans, most: number): number[] {
    const features: number[] = [];
    for (const span of a) if (!b.includes(span) && features.push(span.feature) === most) return features;
    for (const span of b) {
      if (!a.includes(span) && !features.includes(span.feature) && features.push(span.feature) === most) break;
    }
    return features;
  }

  halves(span: Span, test: Test): readonly (Span | undefined)[] {
    let halves = span.halves.get(test);
    if (!halves) {
      halves = (["left", "right"] as const).map((side) => {
        const range = narrowRange(span.range, test, side);
        return range.missing || hasValues(range) ? this.#span(span.feature, range) : undefined;
      });
      span.halves.set(test, halves);
    }
    return halves;
  }

  union(a: Span, b: Span): Span | undefined {
    const range = union(a.range, b.range);
    return range && this.#span(a.feature, range);
  }

  remainder(whole: Span, part: Span): Span | undefined {
    const range = remainder(whole.range, part.range);
    return range && this.#span(whole.feature, range);
  }
}
