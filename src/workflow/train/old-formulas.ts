// What `--from` carries over of the old model's computed features: its formulas, its kept dates, and which operands
// no split may test; and which columns of numbers are categories. Its rules are carried over too, in words.

import { DATE_PARTS } from "../../calendar.ts";
import { holdsNumbers } from "../../data/kinds.ts";
import { columnFinder, shellWord, type Table } from "../../data/table.ts";
import { identifier } from "../../emit/identifiers.ts";
import { EspalierError, quote } from "../../error.ts";
import { isComputed } from "../../model/features.ts";
import { formulaText, operandNames } from "../../model/formula.ts";
import type { ComputedFeature, Model, Training } from "../../model/model.ts";
import { featuresTested } from "../../model/tree.ts";
import { formulasOfRules } from "../../review/definitions.ts";
import { describeRules } from "../../review/rules.ts";
import { NUMERAL } from "../../spelling.ts";
import { counted, nameList } from "../../text.ts";
import { type CheckedOptions, settingsOf } from "./options.ts";
import type { Definition } from "./parse-formula.ts";

export interface Carried {
  /** The options, with the old model's kept dates and ignored operands. */
  readonly options: CheckedOptions;
  /** What the new model records, which is what would have had to be given. */
  readonly settings: Training["settings"];
  /** The old formulas, unless `--derive` replaces them. */
  readonly definitions: readonly Definition[];
  readonly notices: readonly string[];
}

/** The column that a feature is a part of, if it is named as `--keep` names it. A module has only its variable's name. */
function dateOf({ name, formula }: ComputedFeature): string | undefined {
  if (typeof formula !== "object" || !Object.hasOwn(DATE_PARTS, formula[0])) return undefined;
  const [part, column] = formula as readonly string[];
  return identifier(name, "column") === identifier(`${column}_${part}`, "column") ? column : undefined;
}

function definitionText({ name, formula }: ComputedFeature): string {
  return `${name.includes("=") ? `"${name}"` : name}=${formulaText(formula)}`;
}

function definitionOf({ name, formula }: ComputedFeature): Definition {
  const remedy = "Give the formulas again with --derive, or train without --from.";
  const mistake = (problem: string): EspalierError =>
    new EspalierError(`in the old model's formula ${quote(name)}: ${problem}.`, { remedy });
  return { name, formula, mistake };
}

/** Where less of a list than this is text, the text was a few bad cells among numbers. */
const LEAST_TEXT_SHARE = 0.1;

/** The old columns of categories that look like numbers only because this table lacks their other categories. */
function codedColumns({ inputs }: Model, table: Table): string[] {
  const find = columnFinder(table);
  return inputs.flatMap((input) => {
    const cells = find(input.name);
    if (input.kind !== "category" || input.partial || !cells || !holdsNumbers(cells)) return [];
    const text = input.categories.filter((word) => !NUMERAL.test(word) && !table.na?.includes(word));
    return text.length >= LEAST_TEXT_SHARE * input.categories.length ? input.name : [];
  });
}

export function carryOver(old: Model, table: Table, given: CheckedOptions): Carried {
  const find = columnFinder(table);
  // A name that holds a comma arrives in pieces. One that is no column stays, for selection to report.
  const columnsIn = (option: unknown): string[] => {
    const names = [option ?? []].flat().map(String);
    const whole = !names.every(find) && (find(names.join(",")) ?? find(names.join(", ")));
    return whole ? [whole.name] : names.map((name) => find(name)?.name ?? name);
  };
  const computed = old.features.filter(isComputed);
  const operands = new Set(computed.flatMap(({ formula }) => operandNames(formula)));
  const was = old.training?.settings;
  const ruled = new Set(featuresTested({ rules: old.rules, trees: [] }).map((feature) => old.features[feature].name));
  // A formula that a rule spelled out comes back with the rule.
  const rulesOwn = formulasOfRules(old);
  const rules = given.rule ? [] : describeRules(old).map(({ text }) => text);
  const keptDates = was
    ? columnsIn(was.keep).filter((name) => computed.some((feature) => dateOf(feature) === name))
    : computed.flatMap((feature) =>
        operands.has(feature.name) || rulesOwn.has(feature) ? [] : (dateOf(feature) ?? []),
      );
  const ignored = [was?.ignore, was?.weight, was?.group]
    .flatMap(columnsIn)
    .filter((name) => operands.has(name) || ruled.has(name));

  const { target, weight, group, keep, ignore, categorical } = given;
  const named = [target, weight, group, keep, ignore, categorical].flatMap(columnsIn);
  const isOpen = (name: string): boolean => find(name)?.name === name && !named.includes(name);
  const [dates, hidden] = [keptDates, ignored].map((names) => [...new Set(names)].filter(isOpen));
  const declared = columnsIn(was?.categorical).filter((name) =>
    name === columnsIn(target)[0] ? !given.task && !columnsIn(categorical).includes(name) : isOpen(name),
  );
  const options = {
    ...given,
    ...(declared.length > 0 && { categorical: [...columnsIn(categorical), ...declared] }),
    ...(rules.length > 0 && { rule: rules }),
    ...(dates.length > 0 && { keep: [...columnsIn(keep), ...dates] }),
    ...(hidden.length > 0 && { ignore: [...columnsIn(ignore), ...hidden] }),
  };

  const available = new Set(table.columns.map(({ name }) => name).filter((name) => !columnsIn(target).includes(name)));
  const derived = given.derive
    ? []
    : computed.filter((feature) => !rulesOwn.has(feature) && !keptDates.includes(dateOf(feature) as string));
  const formulas: ComputedFeature[] = [];
  for (const feature of derived) {
    const { name, formula } = feature;
    if (!operandNames(formula).every((operand) => available.has(operand))) continue;
    if (available.has(name) && (operands.has(name) || !columnsIn(ignore).includes(name))) {
      throw new EspalierError("the old model has a formula of this name.", {
        column: name,
        remedy: `${operands.has(name) ? "Rename the column" : `Give --ignore ${shellWord(name)}`} to keep the formula, or train without --from.`,
      });
    }
    available.add(name);
    formulas.push(feature);
  }
  const lost = derived.filter((feature) => !formulas.includes(feature));
  const [taken, left] = [formulas, lost].map((list) =>
    nameList(
      list.map(({ name }) => name),
      quote,
    ),
  );
  const coded = was ? codedColumns(old, table).filter((name) => isOpen(name) && !declared.includes(name)) : [];
  return {
    options: coded.length > 0 ? { ...options, categorical: [...columnsIn(options.categorical), ...coded] } : options,
    settings: { ...settingsOf(options), ...(formulas.length > 0 && { derive: formulas.map(definitionText) }) },
    definitions: formulas.map(definitionOf),
    notices: [
      ...(rules.length > 0
        ? [`Kept the old model's ${counted(rules.length, "rule")}. --rule gives others, and --rule none drops them.`]
        : []),
      ...(formulas.length > 0 ? [`Computed ${taken} as the old model does.`] : []),
      ...(dates.length > 0 ? [`Kept the dates in ${nameList(dates, quote)}, as the old model does.`] : []),
      ...(lost.length > 0 ? [`Left out the old model's ${left}: the table lacks a column to compute from.`] : []),
    ],
  };
}
