// A new model's inputs and labels, from the columns that were selected. A retrain keeps what a device depends on.

import type { Dataset, InputType } from "../../data/dataset.ts";
import type { Settled } from "../../data/select.ts";
import { isComputed } from "../../model/features.ts";
import { operandNames } from "../../model/formula.ts";
import { withShortLists } from "../../model/long-lists.ts";
import type { Input, Model, NumberInput } from "../../model/model.ts";
import { withoutRules } from "../../model/rules.ts";
import { featuresRead, featuresTested } from "../../model/tree.ts";
import { distinctAsFloats, type RankedColumn, type TrainingData } from "../../train/columns/training-data.ts";
import type { Derived } from "./derive.ts";

/** Past this, floats skip whole numbers. */
const WHOLE_FLOATS = 1 << 24;

export function precisionOf(
  { distinctValues, grid }: Pick<RankedColumn, "distinctValues" | "grid">,
  old?: Input,
): NumberInput["precision"] {
  const values = Array.isArray(grid) ? Float64Array.from(grid) : distinctValues;
  if (!distinctAsFloats(values)) return "f64";
  if (old?.kind === "number" && old.precision === "f32") return "f32";
  const large = Math.max(-values[0], values[values.length - 1]) > WHOLE_FLOATS;
  return large && values.every(Number.isInteger) ? "f64" : "f32";
}

/** A type is never narrowed, and one that was declared stays. An operand's type is already settled. */
function withOldType(own: NumberInput, was: NumberInput, isOperand: boolean): NumberInput {
  const { type, sentinel } = was;
  const typed = isOperand
    ? own
    : { ...own, ...(was.precision === "f64" && { precision: was.precision }), ...(type && { type }) };
  return sentinel !== undefined && typed.type === type ? { ...typed, sentinel } : typed;
}

/** `types` says how the table wrote each of the dataset's columns. */
export function describeInputs(
  types: readonly InputType[],
  { columns }: Dataset,
  operands: Derived["operands"],
  data: TrainingData,
  old: Model | undefined,
  keepsTypes: boolean,
): Input[] {
  const earlier = new Map(old?.inputs.map((input) => [input.name, input]));
  return types.map((type, index): Input => {
    const [column, was] = [columns[index], earlier.get(type.name)];
    if (type.kind === "number") {
      const own = { ...type, precision: precisionOf(data.columns[index], was), ...operands.get(type.name) };
      return keepsTypes && was?.kind === "number" ? withOldType(own, was, operands.has(type.name)) : own;
    }
    if (type.kind === "timestamp") return type;
    if (type.kind === "category") return { ...type, categories: column.kind === "category" ? column.categories : [] };
    if (was?.kind !== "boolean") return type;
    return {
      ...type,
      ...(was.spellings.length > 0 && { spellings: was.spellings }),
      ...(was.nullable && { nullable: true }),
    };
  });
}

export function describeLabels({ target: { labels, spellings } }: Dataset): Pick<Model, "labels" | "labelSpellings"> {
  return { labels, ...(spellings && { labelSpellings: spellings }) };
}

/** An old model's inputs stay inputs. Those that it took as categories and knew in full stay so, though they spell booleans. */
export function settledBy(old: Model | undefined, ordered = false): Settled | undefined {
  if (!old) return undefined;
  const names = old.inputs.flatMap(({ kind, name }) => (kind === "category" ? name : []));
  const spelled = typeof old.labels[0] === "string" ? [...names, old.target] : names;
  // An operand, or a column of a rule, that no split tests may have been left out as a feature, so it is judged again.
  const open = new Set(old.features.filter(isComputed).flatMap(({ formula }) => operandNames(formula)));
  for (const feature of featuresTested({ rules: old.rules, trees: [] })) open.add(old.features[feature].name);
  for (const feature of featuresRead(withoutRules(old))) open.delete(old.features[feature].name);
  return {
    order: ordered ? old.inputs.map(({ name }) => name) : [],
    inputs: old.inputs.flatMap(({ kind, name }) => (kind === "timestamp" || open.has(name) ? [] : name)),
    timestamps: old.inputs.filter((input) => input.kind === "timestamp"),
    spelled: old.training ? spelled : [],
    worded: old.training?.reading?.target ? names : spelled,
  };
}

/** The model without the long lists that it does not need. `--categorical` asks for a whole list. */
export function trimmed(model: Model, categorical: readonly string[] = [], old?: Model): Model {
  const whole = new Set(categorical.map((name) => name.toLowerCase()));
  const wasCut = old?.training ? old.inputs.filter((input) => input.kind === "category" && input.partial) : [];
  const kept = (name: string): readonly string[] => {
    const input = (whole.has(name.toLowerCase()) ? model : old)?.inputs.find((each) => each.name === name);
    return input?.kind === "category" ? input.categories : [];
  };
  return withShortLists(model, kept, new Set(wasCut.map(({ name }) => name)));
}
