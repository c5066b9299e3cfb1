import { floatReading, floatThreshold, nextDown, nextUp, stepFloat } from "../maths.ts";
import { type Feature, type Model, type Test, UNSEEN } from "../model/model.ts";
import { hasValues, nodeRegions, type Range, type Region } from "../model/region.ts";

/** The readings that an input can hold: every double, every float, or the whole numbers in a range. */
export type Domain = "f64" | "f32" | { readonly least: number; readonly most: number; readonly missing: boolean };

/** The last two readings at or under `threshold` and the first above it, as far as the domain has them. */
function around(threshold: number, domain: Domain): number[] {
  if (domain === "f64") return [threshold, nextUp(threshold), nextDown(threshold)];
  if (domain === "f32") {
    const float = floatThreshold(threshold);
    return [float, stepFloat(float, 1), stepFloat(float, -1)].map(floatReading);
  }
  return [0, 1, -1].map((step) => Math.min(domain.most, Math.max(domain.least, Math.floor(threshold) + step)));
}

function readingsFor(test: Test, feature: Feature, domain: Domain): number[] {
  if (feature.kind === "category" || test.kind === "category") {
    return [Number.NaN, UNSEEN, ...(feature.kind === "category" ? feature.categories.keys() : [])];
  }
  const far = [-Infinity, Infinity, 0].map((end) => around(end, domain)[0]);
  const gaps = typeof domain === "string" ? [Number.NaN, -0] : domain.missing ? [Number.NaN] : [];
  return [...around(test.threshold, domain), ...far, ...gaps];
}

/** A reading in `range`, or the nearest that the domain has. */
function inside(range: Range, domain: Domain): number {
  if (range.kind === "category") return range.codes.at(-1) ?? Number.NaN;
  if (!hasValues(range)) return typeof domain === "string" || domain.missing ? Number.NaN : domain.least;
  if (range.atMost < Infinity) return around(range.atMost, domain)[0];
  return range.above > -Infinity ? around(range.above, domain)[1] : around(0, domain)[0];
}

/**
 * Rows that reach every leaf, and that sit on, beside and far from the threshold of every split on the way, with
 * missing values and every category too. `domains` gives each feature's readings; the default is every double.
 */
export function* probeRows(model: Model, domains: readonly Domain[] = []): Generator<number[]> {
  const domainOf = (feature: number): Domain => domains[feature] ?? "f64";
  const plain = model.features.map((feature, index) =>
    feature.kind === "number" ? around(0, domainOf(index))[0] : UNSEEN,
  );
  const rowIn = (region: Region): number[] => {
    const row = [...plain];
    for (const [feature, range] of region) row[feature] = inside(range, domainOf(feature));
    return row;
  };
  for (const tree of model.trees) {
    for (const { index, region } of nodeRegions(tree, model.features)) {
      const node = tree.nodes[index];
      const row = rowIn(region);
      if (node.kind === "leaf") {
        yield row;
        continue;
      }
      const { feature } = node.test;
      for (const reading of readingsFor(node.test, model.features[feature], domainOf(feature))) {
        yield row.with(feature, reading);
      }
    }
  }
}
