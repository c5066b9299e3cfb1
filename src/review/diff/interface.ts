// Finds changes to a predictor's interface: its inputs, labels, task and exports.

import { inputsRead, isComputed } from "../../model/features.ts";
import { formulaText } from "../../model/formula.ts";
import type { Feature, Input, Label, Model } from "../../model/model.ts";
import { leavesOf } from "../../model/tree.ts";
import { BLANKS, canonical, NO_VALUE, NUMERAL, usualUnit } from "../../spelling.ts";
import { harmless, nameText, quoted } from "../../text.ts";
import { describeRules } from "../rules.ts";
import type { Predictor } from "./align.ts";
import { expressionsOf } from "./expressions.ts";
import { labelKeys } from "./predictions.ts";
import { holdsBooleans } from "./readings.ts";

/** A change that the code around a predictor must allow for. */
export interface InterfaceChange {
  readonly kind:
    | "task"
    | "input-form"
    | "window"
    | "hop"
    | "quantisation"
    | "recordings"
    | "column-kind"
    | "column-needed"
    | "column-dropped"
    | "column-order"
    | "rule"
    | "formula"
    | "missing-code"
    | "category-spelling"
    | "label-type"
    | "label-spelling"
    | "label-order"
    | "label-new"
    | "label-gone"
    | "probabilities";
  /** The column, the formula or the label. */
  readonly name?: Label;
  readonly text: string;
  /** Set when some call gets another result, or none, in a way that no rule shows. The models are then not equivalent. */
  readonly breaking?: true;
}

const BREAKING = { breaking: true } as const;
const HOLDS = { number: "numbers", category: "categories", boolean: "booleans", timestamp: "timestamps" } as const;

function columnChange(kind: InterfaceChange["kind"], name: string, what: string, breaking = false): InterfaceChange {
  return { kind, name, text: `column ${nameText(name)} ${what}`, ...(breaking && BREAKING) };
}

/** Whether an input refuses this cell unless it is a code. A module is never given such a cell, and so records none. */
function refuses({ kind }: Input, code: string): boolean {
  return kind === "boolean" || (kind !== "category" && !NUMERAL.test(code));
}

function codeChanges(was: Input, now: Input, bothFiles: boolean): InterfaceChange[] {
  const [before, after] = [was, now].map(({ kind, missingCodes = [] }) => {
    const own = missingCodes.filter((code) => !BLANKS.includes(code) && (kind === "category" || !NO_VALUE.test(code)));
    const meaning = (code: string): string =>
      kind === "number" && NUMERAL.test(code) ? String(Number(code.replace(",", "."))) : canonical(code);
    return new Set(own.filter((code) => bothFiles || !refuses(now, code)).map(meaning));
  });
  const changes = (codes: Set<string>, others: Set<string>, when: string): InterfaceChange[] =>
    [...codes]
      .filter((code) => !others.has(code))
      .map((code) => {
        const what = `${when} takes ${NUMERAL.test(code) ? code : quoted(code)} for missing`;
        return columnChange("missing-code", now.name, what, refuses(now, code));
      });
  return [...changes(before, after, "no longer"), ...changes(after, before, "now")];
}

/** Generated code compares a category's text exactly. */
function spellingChanges(was: Input, now: Input): InterfaceChange[] {
  if (was.kind !== "category" || now.kind !== "category") return [];
  const [before, after] = [was, now].map(({ categories }) => new Set(categories));
  const added = new Map(now.categories.filter((each) => !before.has(each)).map((each) => [canonical(each), each]));
  return was.categories.flatMap((category) => {
    const spelling = after.has(category) ? undefined : added.get(canonical(category));
    if (spelling === undefined) return [];
    return columnChange("category-spelling", now.name, `now spells ${quoted(category)} as ${quoted(spelling)}`, true);
  });
}

function inputChanges(was: Input, now: Input, before: Predictor, after: Predictor): InterfaceChange[] {
  if (was.kind === "number" && now.kind === "number" && was.unit && now.unit) {
    const what = `now holds ${quoted(now.unit)}, not ${quoted(was.unit)}`;
    if (usualUnit(was.unit) !== usualUnit(now.unit)) return [columnChange("column-kind", now.name, what, true)];
  }
  if (was.kind === now.kind) {
    const spellings = before.module && after.module ? spellingChanges(was, now) : [];
    return [...codeChanges(was, now, !before.module && !after.module), ...spellings];
  }
  // A module from before booleans were a type spells them as categories, and its own model file opens with booleans.
  const [text, typed] = was.kind === "category" ? [before, after] : [after, before];
  if (holdsBooleans(was) && holdsBooleans(now) && text.module && !typed.module) return [];
  return [columnChange("column-kind", now.name, `now holds ${HOLDS[now.kind]}, not ${HOLDS[was.kind]}`, true)];
}

function columnChanges(before: Predictor, after: Predictor): InterfaceChange[] {
  const [was, now] = [before, after].map(
    ({ model }) => new Map(inputsRead(model).map((index) => [model.inputs[index].name, model.inputs[index]])),
  );
  const changes = [...now].flatMap(([name, input]) => {
    const old = was.get(name);
    return old ? inputChanges(old, input, before, after) : columnChange("column-needed", name, "is now needed");
  });
  const dropped = [...was.keys()].filter((name) => !now.has(name));
  return changes.concat(dropped.map((name) => columnChange("column-dropped", name, "is no longer read")));
}

/** A name whose expression changed. One that changed only through an operand is left to that operand's change. */
function formulaChanges(before: Model, after: Model): InterfaceChange[] {
  const [was, now] = expressionsOf([before, after]);
  const [had, has] = [was, now].map((expressions) => new Set(expressions.values()));
  const meaning = (feature: Feature): string =>
    isComputed(feature) ? harmless(formulaText(feature.formula)) : "a column of the table";
  const formulas = new Set([...before.features, ...after.features].filter(isComputed).map(({ name }) => name));
  return [...formulas].flatMap((name) => {
    const [from, to] = [was.get(name), now.get(name)];
    if (!from || !to || (has.has(from) && had.has(to))) return [];
    const [old, fresh] = [before, after].map(({ features }) => features.find((each) => each.name === name) as Feature);
    const change = (what: string): InterfaceChange => ({
      kind: "formula",
      name,
      text: `${nameText(name)} is now ${what}`,
    });
    if (meaning(old) !== meaning(fresh)) return change(`${meaning(fresh)}, not ${meaning(old)}`);
    if (from.precision === to.precision) return [];
    return change(`computed in ${to.precision === "f32" ? "32-bit floats, not 64-bit" : "64-bit floats, not 32-bit"}`);
  });
}

function orderChanges(
  { model: before, module: was }: Predictor,
  { model: after, module: now }: Predictor,
): InterfaceChange[] {
  if (was && now && was.array !== now.array) {
    const form = now.array ? "an array, not an object" : "an object, not an array";
    return [{ kind: "input-form", text: `the input is now ${form}`, ...BREAKING }];
  }
  // A module that takes an object does not record its table's order.
  if (was?.array === false || now?.array === false) return [];
  const places = new Map(before.inputs.map(({ name }, place) => [name, place]));
  if (inputsRead(after).every((place) => (places.get(after.inputs[place].name) ?? place) === place)) return [];
  return was || now
    ? [{ kind: "column-order", text: "columns are in other places in the input array", ...BREAKING }]
    : [{ kind: "column-order", text: "columns are in other places, which matters to array input" }];
}

/** The labels that a simplified model can predict. A generated module may know of no others. */
function predictableLabels({ labels, rules = [], trees, ensemble }: Model): Label[] {
  const given = new Set([...rules, ...leavesOf(trees[0])].map(({ value }) => value));
  return labels.filter((_, index) => ensemble || given.has(index));
}

function labelType([label]: readonly Label[]): string {
  return typeof label === "string" ? "text" : `${typeof label}s`;
}

function predictionChanges(before: Model, after: Model): InterfaceChange[] {
  if (before.task !== after.task) {
    const now =
      after.task === "regression" ? "a number (regression), not a class" : "a class, not a number (regression)";
    return [{ kind: "task", text: `the prediction is now ${now}`, ...BREAKING }];
  }
  const keyOf = labelKeys([before, after]);
  const [was, now] = [before, after].map(
    (model) => new Map(predictableLabels(model).map((each) => [keyOf(each), each])),
  );
  const [oldType, newType] = [before.labels, after.labels].map(labelType);
  const changes: InterfaceChange[] = [];
  if (oldType !== newType) {
    changes.push({ kind: "label-type", text: `labels are now ${newType}, not ${oldType}`, ...BREAKING });
  }
  for (const [key, name] of was) {
    const label = now.get(key);
    if (label === undefined) changes.push({ kind: "label-gone", name, text: `label ${nameText(name)} is gone` });
    else if (label !== name && oldType === newType) {
      const text = `label ${nameText(name)} is now spelled ${nameText(label)}`;
      changes.push({ kind: "label-spelling", name, text, ...BREAKING });
    }
  }
  for (const [key, name] of now) {
    if (!was.has(key)) changes.push({ kind: "label-new", name, text: `label ${nameText(name)} is new` });
  }
  return changes;
}

function exportChanges(before: Predictor, after: Predictor): InterfaceChange[] {
  const [was, now] = [before.module?.probabilities, after.module?.probabilities];
  if (was === undefined || now === undefined || (!was && !now)) return [];
  if (was !== now) return [{ kind: "probabilities", text: `probabilities is ${now ? "now" : "no longer"} exported` }];
  const keyOf = labelKeys([before.model, after.model]);
  const [oldOrder, newOrder] = [before, after].map(({ model }) => JSON.stringify(model.labels.map(keyOf)));
  if (oldOrder === newOrder) return [];
  return [{ kind: "label-order", text: "probabilities follows another list of labels", ...BREAKING }];
}

/** How what two simplified models take differs. */
export function inputSideChanges(before: Predictor, after: Predictor): InterfaceChange[] {
  return [
    ...columnChanges(before, after),
    ...formulaChanges(before.model, after.model),
    ...orderChanges(before, after),
  ];
}

/** How what they give differs. */
export function outputSideChanges(before: Predictor, after: Predictor): InterfaceChange[] {
  return [...predictionChanges(before.model, after.model), ...exportChanges(before, after)];
}

/** The rules that only one model has, for models whose changes cannot be listed by region. */
export function ruleChanges(before: Model, after: Model): InterfaceChange[] {
  const [was, now] = [before, after].map((model) => describeRules(model).map(({ text }) => text));
  const texts = [
    ...was.filter((text) => !now.includes(text)).map((text) => `a rule is removed: ${text}`),
    ...now.filter((text) => !was.includes(text)).map((text) => `a rule is added: ${text}`),
  ];
  if (texts.length === 0 && was.join("\n") !== now.join("\n")) texts.push("the rules are in another order");
  return texts.map((text) => ({ kind: "rule", text }));
}
