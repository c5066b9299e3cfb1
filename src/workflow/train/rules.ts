// From rules as they were written to a model's: in the codes of a dataset's categories and labels.

import { placeFinder } from "../../data/categories.ts";
import type { Column, Dataset, InputType } from "../../data/dataset.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import { nextDown } from "../../maths.ts";
import { type Feature, type Model, type Rule, type RuleCondition, UNSEEN } from "../../model/model.ts";
import { conditionsFor, isCovered, MAX_CONDITIONS, ruleRegion } from "../../model/rules.ts";
import { datePartOf } from "../../review/conditions.ts";
import { BLANKS, canonical, codeNumbers, FALSE, TRUE } from "../../spelling.ts";
import { type Comparison, crossed, numberIn, type Operand, type WrittenRule } from "./parse-rule.ts";

type Schema = Pick<Model, "target" | "labels" | "inputs" | "features">;
type Mistake = WrittenRule["mistake"];

const meansUnseen = ({ text, quoted }: Operand): boolean => !quoted && text === "unseen";

function missingMistake({ subject }: Comparison, { text, at }: Operand, mistake: Mistake): EspalierError {
  return mistake(`${quote(text)} is read as a missing value`, `Write ${quote(subject.text)} is missing.`, at);
}

/** The dataset with each category that a rule names and no row has, since later readings may have it. */
export function withRuleCategories(
  dataset: Dataset,
  types: readonly InputType[],
  rules: readonly WrittenRule[],
  missingCodes: readonly string[] = [],
): { dataset: Dataset; notices: string[] } {
  const missing = new Set([...BLANKS, ...missingCodes].map(canonical));
  const notices: string[] = [];
  const columns = dataset.columns.map((column, index): Column => {
    if (column.kind !== "category" || types[index].kind !== "category") return column;
    const comparisons = rules.flatMap(({ alternatives, mistake }) =>
      alternatives.flat().flatMap((each) => (each.subject.text === column.name ? { ...each, mistake } : [])),
    );
    if (comparisons.length === 0) return column;
    const placeOf = placeFinder(column.categories);
    const added = new Set<string>();
    for (const comparison of comparisons) {
      for (const value of comparison.values) {
        if (meansUnseen(value) || placeOf(value.text) !== undefined || added.has(value.text)) continue;
        if (missing.has(canonical(value.text))) throw missingMistake(comparison, value, comparison.mistake);
        added.add(value.text);
        const likely = suggest(value.text, column.categories);
        notices.push(
          `No row has ${quote(value.text)} in ${quote(column.name)}. A rule names it, so the model lists it as a category.${likely.endsWith("?") ? ` ${likely}` : ""}`,
        );
      }
    }
    return { ...column, categories: [...column.categories, ...added] };
  });
  return { dataset: { ...dataset, columns }, notices };
}

/** The first and last of each run of ascending `numbers`. Only where all values are `whole` do neighbours make one. */
function runsOf(numbers: readonly number[], whole: boolean): [number, number][] {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (whole && Number.isInteger(number) && last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}

/** A comparison's alternatives. `lenient` says whether a missing value passes. */
function numberAlternatives(
  { inputs, features }: Schema,
  feature: number,
  comparison: Comparison,
  lenient: boolean,
  mistake: Mistake,
): RuleCondition[][] {
  const { subject, operator, values } = comparison;
  const own = features[feature] as Feature & { kind: "number" };
  const numbers = values.map((value) => {
    const number = numberIn(value);
    if (operator.endsWith("in") && codeNumbers(inputs[feature]?.missingCodes).includes(number))
      throw missingMistake(comparison, value, mistake);
    if (Math.abs(number) < Number.MAX_VALUE) return number;
    const remedy = "Write a plain number, such as 1200.5. To compare two columns, write a - b > 0.";
    throw mistake(`${quote(subject.text)} holds numbers, and ${quote(value.text)} is not one`, remedy, value.at);
  });
  // A formula in floats gives the float nearest to 0.7 for 7 / 10, which must count as equal to 0.7.
  const rounded = (limit: number): number =>
    own.formula !== undefined && own.precision === "f32" && Number.isFinite(Math.fround(limit))
      ? Math.fround(limit)
      : limit;
  const upTo = (limit: number): number => Math.max(limit, rounded(limit));
  const under = (limit: number): number => nextDown(Math.min(limit, rounded(limit)));
  const between = (above: number, atMost: number, missing = lenient): RuleCondition[] =>
    conditionsFor(feature, own, { kind: "number", above, atMost, missing });
  const [limit] = numbers;
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  switch (operator) {
    case "<":
      return [between(-Infinity, under(limit))];
    case "<=":
      return [between(-Infinity, upTo(limit))];
    case ">":
      return [between(upTo(limit), Infinity)];
    case ">=":
      return [between(under(limit), Infinity)];
    case "in":
      return runsOf(sorted, datePartOf(own) !== undefined).map(([low, high]) => between(under(low), upTo(high)));
    case "not in":
      return [-Infinity, ...sorted].map((low, at) =>
        between(upTo(low), at < sorted.length ? under(sorted[at]) : Infinity),
      );
    case "present":
      return [between(-Infinity, Infinity)];
    case "missing":
      return [between(Infinity, Infinity, true)];
  }
}

function categoryConditions(
  { features }: Schema,
  feature: number,
  { subject, operator, values }: Comparison,
  lenient: boolean,
  mistake: Mistake,
): RuleCondition[] {
  const own = features[feature] as Feature & { kind: "category" };
  if (/^[<>]/.test(operator)) {
    const problem = `${quote(own.name)} holds ${own.boolean ? "booleans" : "text"}, which ${operator} does not compare`;
    throw mistake(problem, "Use ==, != or in {a, b}.", subject.at);
  }
  const placeOf = placeFinder(own.categories);
  const named = new Set(
    values.map((value) => {
      if (!own.boolean) return meansUnseen(value) ? UNSEEN : placeOf(value.text);
      if (TRUE.test(value.text) || FALSE.test(value.text)) return Number(TRUE.test(value.text));
      throw mistake(`${quote(own.name)} is true or false, and never ${quote(value.text)}`, undefined, value.at);
    }),
  );
  const listed = operator === "in" || operator === "missing";
  const codes = [...(own.boolean ? [] : [UNSEEN]), ...own.categories.keys()].filter(
    (code) => named.has(code) === listed,
  );
  return conditionsFor(feature, own, { kind: "category", codes, missing: lenient || operator === "missing" });
}

function valueFor({ target, labels }: Schema, { answer, mistake }: WrittenRule): number {
  const { text, at } = answer;
  if (labels.length === 0) {
    if (Number.isFinite(Math.fround(numberIn(answer)))) return numberIn(answer);
    throw mistake(
      `${quote(target)} is a regression target, and ${quote(text)} is not a number that fits a float`,
      undefined,
      at,
    );
  }
  const isBoolean = typeof labels[0] === "boolean" && (TRUE.test(text) || FALSE.test(text));
  const place = placeFinder(labels)(isBoolean ? String(TRUE.test(text)) : text);
  if (place !== undefined) return place;
  throw mistake(`no row has the label ${quote(text)}`, suggest(text, labels.map(String)), at);
}

/** A rule of the model for each of the written rule's alternatives that some reading meets. */
function rulesFor(schema: Schema, written: WrittenRule): Rule[] {
  const { features } = schema;
  const { alternatives, mayBeMissing, mistake } = written;
  const alternativesOf = (comparison: Comparison): RuleCondition[][] => {
    const { text, at } = comparison.subject;
    const feature = features.findIndex(({ name }) => name === text);
    const own = features[feature];
    const lenient = mayBeMissing.some((each) => each.text === text);
    if (own.kind === "category") return [categoryConditions(schema, feature, comparison, lenient, mistake)];
    if (!own.timestamp) return numberAlternatives(schema, feature, comparison, lenient, mistake);
    throw mistake(
      `${quote(text)} holds timestamps`,
      "Compare its hour, weekday, month or year, as in hour(time) >= 22.",
      at,
    );
  };
  const regions = alternatives
    .flatMap((all) => all.map(alternativesOf).reduce((some, others) => crossed(some, others, mistake)))
    .flatMap((conditions) => ruleRegion({ conditions }, features) ?? []);
  if (regions.length === 0) throw mistake("no input can meet its conditions");
  const value = valueFor(schema, written);
  return regions.map((region) => {
    const conditions = [...region].flatMap(([feature, range]) => conditionsFor(feature, features[feature], range));
    if (conditions.length === 0) throw mistake("every input meets its conditions");
    return { conditions, value };
  });
}

/** The model's rules, and a notice for each written rule that earlier ones leave nothing to. */
export function bindRules(schema: Schema, written: readonly WrittenRule[]): { rules: Rule[]; notices: string[] } {
  const rules: Rule[] = [];
  const notices: string[] = [];
  for (const each of written) {
    const own = rulesFor(schema, each);
    if (own.every((rule) => isCovered(rule, rules, schema.features)))
      notices.push(`The rule ${quote(each.text)} never applies: earlier rules cover every input that it matches.`);
    rules.push(...own);
    if (rules.reduce((sum, { conditions }) => sum + conditions.length, 0) > MAX_CONDITIONS)
      throw new EspalierError(`the rules come to more than the limit of ${MAX_CONDITIONS} conditions.`);
  }
  return { rules, notices };
}
