// Maps an XGBoost objective to a link function and base margins.

import { quote } from "../../error.ts";
import { log } from "../../maths.ts";
import type { Ensemble, Link } from "../../model/model.ts";
import { unsupported } from "../source.ts";

const LINKS = new Map<string, Link>([
  ["reg:squarederror", "identity"],
  ["reg:linear", "identity"],
  ["reg:squaredlogerror", "identity"],
  ["reg:pseudohubererror", "identity"],
  ["reg:absoluteerror", "identity"],
  ["reg:quantileerror", "identity"],
  ["reg:expectileerror", "identity"],
  ["rank:pairwise", "identity"],
  ["rank:ndcg", "identity"],
  ["rank:map", "identity"],
  ["binary:logitraw", "identity"],
  ["binary:hinge", "identity"],
  ["reg:logistic", "sigmoid"],
  ["binary:logistic", "sigmoid"],
  ["count:poisson", "exp"],
  ["reg:gamma", "exp"],
  ["reg:tweedie", "exp"],
  ["survival:cox", "exp"],
  ["survival:aft", "exp"],
  ["multi:softmax", "softmax"],
  ["multi:softprob", "softmax"],
]);

/** The greatest margin whose sigmoid, worked out in floats, is still one half. */
const LAST_EVEN_MARGIN = 1.5 / (1 << 24);

/** From 3.2, XGBoost keeps a base probability this far from 0 and from 1. */
const LEAST_PROBABILITY = Math.fround(1e-6);

function clamped(score: number, [major, minor]: readonly number[]): number {
  if (major < 3 || (major === 3 && minor < 2)) return score;
  return Math.min(Math.max(score, LEAST_PROBABILITY), Math.fround(1 - LEAST_PROBABILITY));
}

/** The stored base score has been through the link, and XGBoost undoes that in floats. */
function marginOf(score: number, link: Link): number {
  if (link === "sigmoid") return Math.fround(-log(Math.fround(Math.fround(1 / score) - 1)));
  return link === "exp" ? Math.fround(log(score)) : score;
}

/**
 * How `objective` turns the trees into an answer. `estimator` is the kind of scikit-learn wrapper that saved the
 * model, if one did. A classifier with one output gives the second class when that output is over one half.
 */
export function ensembleOf(
  objective: string,
  scores: readonly number[],
  version: readonly number[],
  estimator?: string,
): Ensemble {
  const link = LINKS.get(objective);
  if (!link) throw unsupported(`XGBoost's objective ${quote(objective)}`);
  const base = scores.map((score) => marginOf(link === "sigmoid" ? clamped(score, version) : score, link));
  const sum = { combine: "sum", arithmetic: "f32", base, multiplier: 1, divisor: 1, link } as const;
  const twoClasses = (above: number): Ensemble => ({ ...sum, link: "sigmoid", threshold: { label: 1, above } });
  if (objective === "binary:hinge") return twoClasses(0);
  const classifies = estimator ? estimator === "classifier" : objective === "binary:logistic";
  if (!classifies || link === "softmax") return sum;
  if (link === "exp") throw unsupported(`an XGBClassifier with the objective ${quote(objective)}`);
  return twoClasses(link === "sigmoid" ? LAST_EVEN_MARGIN : 0.5);
}
