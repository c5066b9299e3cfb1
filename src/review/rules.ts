// A model's rules as a reader meets them: in words, and with the rows that each one answers.

import { gather } from "../metrics/outcomes.ts";
import type { Label, Model, Rule, RuleCount } from "../model/model.ts";
import { rulePlaces, ruleRegion } from "../model/rules.ts";
import { counted, figureText, nameText, percentText } from "../text.ts";
import { type ColumnCondition, conditionOf, conditionsText } from "./conditions.ts";
import type { FeatureRows } from "./node-counts.ts";

export interface RuleDescription extends Partial<RuleCount> {
  /** The rule as `--rule` takes it. */
  readonly text: string;
  readonly conditions: readonly ColumnCondition[];
  readonly answer: Label;
}

type Ruled = Pick<Model, "features" | "labels" | "rules">;

function describeRule({ features, labels }: Ruled, rule: Rule): RuleDescription {
  const region = ruleRegion(rule, features);
  // Only a file that was edited has a rule that nothing meets. Its conditions are then shown one by one.
  const ranges = region ?? rule.conditions.flatMap((each) => [...(ruleRegion({ conditions: [each] }, features) ?? [])]);
  const conditions = [...ranges].flatMap(([feature, range]) => conditionOf(features[feature], range, Infinity) ?? []);
  const answer = labels[rule.value] ?? rule.value;
  return { text: `${conditionsText(conditions)} -> ${nameText(answer)}`, conditions, answer };
}

/** Per rule, the rows of `data` that it answers. */
export function countRuleRows({ rules = [] }: Pick<Model, "rules">, data: FeatureRows): RuleCount[] {
  const { target } = data;
  const tallies = rules.map(() => ({ rows: 0, disagreeing: 0, total: 0 }));
  rulePlaces(rules, data.columns, data.rows).forEach((place, row) => {
    if (place < 0) return;
    const truth = target?.values[row] ?? 0;
    tallies[place].rows++;
    tallies[place].disagreeing += Number(truth !== rules[place].value);
    tallies[place].total += truth;
  });
  return tallies.map(({ rows, disagreeing, total }) => {
    if (!target || rows === 0) return { rows };
    return target.labels.length > 0 ? { rows, disagreeing } : { rows, mean: total / rows };
  });
}

export function describeRules(model: Ruled, counts: readonly RuleCount[] = []): RuleDescription[] {
  return (model.rules ?? []).map((rule, place) => ({ ...describeRule(model, rule), ...counts[place] }));
}

/** Such as `412 rows, and the data disagrees in 9 (2.2%)`. Empty where the rows were not counted. */
export function ruleCountText({ rows, disagreeing, mean }: Partial<RuleCount>): string {
  if (rows === undefined) return "";
  const all = rows === 0 ? "no rows" : counted(rows, "row");
  if (mean !== undefined) return `${all}, where the data's mean is ${figureText(mean)}`;
  if (disagreeing === undefined) return all;
  if (disagreeing === 0) return `${all}, and the data never disagrees`;
  return `${all}, and the data disagrees in ${figureText(disagreeing)} (${percentText(disagreeing / rows)})`;
}

/** A numbered list. `code` marks text that holds a user's names. */
export function ruleListText(rules: readonly RuleDescription[], code = (text: string): string => text): string {
  const item = (rule: RuleDescription, place: number): string => {
    const [number, count] = [`${place + 1}. `, ruleCountText(rule)];
    return number + code(rule.text) + (count && `\n${" ".repeat(number.length)}${count}`);
  };
  return rules.map(item).join("\n");
}

/** The rows of `data` that no rule answers. */
export function rowsLeftToTrees({ rules }: Pick<Model, "rules">, data: FeatureRows): FeatureRows {
  if (!rules) return data;
  const places = rulePlaces(rules, data.columns, data.rows);
  const rows = places.map((_, row) => row).filter((row) => places[row] < 0);
  const { columns, target, weights } = data;
  return {
    rows: rows.length,
    columns: columns.map((column) => ({ ...column, values: gather(column.values, rows) })),
    target: target && { ...target, values: gather(target.values, rows) },
    weights: weights && gather(weights, rows),
  };
}
