// Orienting tests, which is how every language routes a missing value. A comparison is false for a missing number and
// a membership test is false for an unseen category. So a test is turned until those readings belong on its false side.

import { type CategoryTest, type Feature, type NumberTest, type Side, UNSEEN } from "../../model/model.ts";
import { type CategoryRange, narrowRange, type Range, wholeRange } from "../../model/region.ts";
import type { Comparison, Membership, TypedInput } from "./program.ts";

export interface Oriented<Question> {
  readonly question: Question;
  /** Where a reading goes when the condition holds. */
  readonly side: Side;
}

export function canBeMissing({ missing, type }: TypedInput): boolean {
  return missing.length > 0 || !type.range;
}

/** Where no reading is missing, the condition holds on the `preferred` side. */
export function orientComparison(
  { threshold, missing }: NumberTest,
  input: TypedInput,
  preferred: Side = "left",
): Oriented<Pick<Comparison, "kind" | "operator" | "threshold" | "excluded">> {
  const side = !canBeMissing(input) ? preferred : missing === "left" ? "right" : "left";
  const excluded = input.missing.filter((value) => value <= threshold === (side === "left"));
  return { side, question: { kind: "compare", operator: side === "left" ? "<=" : ">", threshold, excluded } };
}

/** Of the categories that are `reaching` the test, names those of the side without unseen ones, or else of the shorter. */
export function orientMembership(
  test: CategoryTest,
  feature: Feature,
  reaching: Range = wholeRange(feature),
): Oriented<Pick<Membership, "kind" | "codes" | "missing">> {
  const [left, right] = (["left", "right"] as const).map((side) => narrowRange(reaching, test, side) as CategoryRange);
  const length = ({ codes, missing }: CategoryRange): number =>
    codes[0] === UNSEEN ? Infinity : codes.length + Number(missing);
  const side = length(left) <= length(right) ? "left" : "right";
  const { codes, missing } = side === "left" ? left : right;
  return { side, question: { kind: "member", codes, missing } };
}
