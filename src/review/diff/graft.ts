// Makes one tree of a model's rules and its tree, so that a diff can list the regions that change.

import type { Leaf, Model } from "../../model/model.ts";
import { EVERYWHERE, narrow, type Region } from "../../model/region.ts";
import { ruleRegion } from "../../model/rules.ts";
import { buildTree, type PendingSplit } from "../../model/tree.ts";

/** Each condition of a rule copies all that comes after the rule, so the tree can grow without bound. */
const MOST_ADDED_NODES = 200_000;

/** A condition of a rule, or once the rules have run out, a node of the tree. */
interface Place {
  readonly rule: number;
  readonly at: number;
  readonly region: Region;
}

/** The same answers with no rules. An ensemble, or a model whose tree would be too large, stays as it is. */
export function withRulesGrafted(model: Model): Model {
  const { rules, features, ensemble } = model;
  if (!rules || ensemble) return model;
  const [{ nodes }] = model.trees;
  let room = MOST_ADDED_NODES + nodes.length;
  const expand = ({ rule, at, region }: Place): Leaf | PendingSplit<Place> => {
    if (--room < 0) return { kind: "leaf", value: 0 };
    if (rule === rules.length) {
      const node = nodes[at];
      if (node.kind === "leaf") return node;
      return { ...node, left: { rule, at: node.left, region }, right: { rule, at: node.right, region } };
    }
    const { conditions, value } = rules[rule];
    if (at === conditions.length) return { kind: "leaf", value };
    if (at === 0 && !ruleRegion(rules[rule], features, region)) return expand({ rule: rule + 1, at, region });
    const { test, side } = conditions[at];
    const holds = { rule, at: at + 1, region: narrow(region, features, test, side) as Region };
    const rest = narrow(region, features, test, side === "left" ? "right" : "left");
    if (!rest) return expand(holds);
    const fails = { rule: rule + 1, at: 0, region: rest };
    const [left, right] = side === "left" ? [holds, fails] : [fails, holds];
    return { kind: "split", test, left, right };
  };
  const tree = buildTree({ rule: 0, at: 0, region: EVERYWHERE }, expand);
  return room < 0 ? model : { ...model, rules: undefined, trees: [tree] };
}
