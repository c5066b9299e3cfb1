// A model laid out for batch prediction, in one pass over its nodes.

import { type BitTrees, layOutBits } from "./batch-bits.ts";
import { operandsOfFeature } from "./features.ts";
import { blankTree, type FlatTree, setNode } from "./flat.ts";
import type { Model } from "./model.ts";
import { isSum } from "./sums.ts";
import { featuresRead } from "./tree.ts";

/**
 * The nodes of all the trees, one tree after another, and what each leaf adds to a row's totals. A single tree has one
 * total, to which a leaf adds its own index.
 */
export interface CompiledTrees extends FlatTree {
  /** Per tree its root, and then the number of nodes. */
  readonly roots: Int32Array;
  /** A leaf's addends are those from its own entry here up to the next node's. */
  readonly starts: Int32Array;
  /** Two numbers to an addend: the total that it is for, and its amount. */
  readonly addends: Float64Array;
  /** What the totals start from. */
  readonly base: readonly number[];
  /** Whether each addition is rounded to a float. */
  readonly floats: boolean;
  /** Per feature, 1 if a split tests it. */
  readonly tested: Uint8Array;
}

function grown(numbers: Float64Array, least: number): Float64Array {
  const larger = new Float64Array(2 * least);
  larger.set(numbers);
  return larger;
}

function compileTrees({ trees, ensemble, features, labels }: Model): CompiledTrees {
  const roots = new Int32Array(trees.length + 1);
  for (let tree = 0; tree < trees.length; tree++) roots[tree + 1] = roots[tree] + trees[tree].nodes.length;
  const size = roots[trees.length];
  const flat = blankTree(size);
  const { rights, codes, thresholds, sets } = flat;
  const starts = new Int32Array(size + 1);
  const tested = new Uint8Array(features.length);
  const combine = ensemble?.combine;
  // Room for one addend a leaf, which is all that most models have.
  let addends: Float64Array = new Float64Array(size + trees.length + 2 * labels.length);

  const addTree = (tree: number): void => {
    const { nodes, output } = trees[tree];
    const root = roots[tree];
    let end = starts[root];
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index];
      if (node.kind === "split") {
        setNode(flat, root + index, node.test);
        rights[root + index] = root + node.right;
        tested[node.test.feature] = 1;
      } else if (combine === "shares") {
        setNode(flat, root + index, undefined);
        const shares = node.shares as readonly number[];
        if (end + 2 * shares.length > addends.length) addends = grown(addends, end + 2 * shares.length);
        for (let label = 0; label < shares.length; label++) {
          addends[end] = label;
          addends[end + 1] = shares[label];
          end += 2 * Number(shares[label] > 0);
        }
      } else {
        setNode(flat, root + index, undefined);
        addends[end++] = combine === "vote" ? node.value : output;
        addends[end++] = combine === "vote" ? 1 : combine ? node.value : index;
      }
      starts[root + index + 1] = end;
    }
  };
  for (let tree = 0; tree < trees.length; tree++) addTree(tree);
  const floats = ensemble?.arithmetic === "f32";
  return { rights, codes, thresholds, sets, roots, starts, addends, base: ensemble?.base ?? [0], floats, tested };
}

export interface CompiledModel {
  readonly trees: CompiledTrees;
  /** The features whose columns predicting needs, ascending. None is a sum. */
  readonly read: readonly number[];
  /** The sums that are tested, which are computed from those. */
  readonly sums: readonly number[];
  /** The trees laid out for bitsets, if they suit that. It is made when first asked for. */
  bits(): BitTrees | undefined;
}

/** A model never changes, and a stream of rows asks for the same one again and again. */
const compiled = new WeakMap<Model, CompiledModel>();

export function compileModel(model: Model): CompiledModel {
  const known = compiled.get(model);
  if (known) return known;
  const { features, rules, ensemble } = model;
  const trees = compileTrees(model);
  // This adds what rules and linear leaves read, without another walk of an ensemble's nodes.
  const others = new Set(featuresRead({ features, rules, trees: ensemble ? [] : model.trees }));
  const used = [...features.keys()].filter((feature) => trees.tested[feature] || others.has(feature));
  const sums = used.filter((feature) => isSum(features[feature]));
  const names = new Set(
    used.flatMap((at) => (isSum(features[at]) ? operandsOfFeature(features[at]) : features[at].name)),
  );
  const read = [...features.keys()].filter((feature) => names.has(features[feature].name));
  let laidOut: [BitTrees | undefined] | undefined;
  const bits = (): BitTrees | undefined => {
    laidOut ??= [layOutBits(model, trees)];
    return laidOut[0];
  };
  const found = { trees, read, sums, bits };
  compiled.set(model, found);
  return found;
}
