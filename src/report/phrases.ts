// Conditions and verdicts for a reader who does not code.

import type { DatePart } from "../calendar.ts";
import type { Label, Model } from "../model/model.ts";
import { type CategoryCondition, type ColumnCondition, limitsOf } from "../review/conditions.ts";
import type { Coverage, LeafPrediction, OutlineNode } from "../review/outline.ts";
import { limitsText } from "../review/sums.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText, signedText } from "../text.ts";
import { targetAmount, thresholdAmount } from "./amounts.ts";
import type { ReportFacts } from "./facts.ts";
import { GREEN, labelColour } from "./look.ts";
import type { CollapsedSubtree } from "./parts.ts";
import { byWeight } from "./weights.ts";

const OR_MISSING = "or missing";

function categoriesPhrase({ categories, except, boolean }: CategoryCondition, most: number): string {
  if (boolean) return categories.length > 1 ? "true or false" : categories[0];
  if (categories.length === 0) return except ? "any value" : "a new value";
  const items =
    categories.length > most + 1
      ? [...categories.slice(0, most), counted(categories.length - most, "other")]
      : categories;
  const list = items.length > 1 ? `${items.slice(0, -1).join(", ")} or ${items.at(-1)}` : items[0];
  return except ? `anything but ${list}` : list;
}

const DATE_NAMES = {
  weekday: "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" "),
  month: "January February March April May June July August September October November December".split(" "),
};

/** The values from `least` to `greatest` of a part of a date, such as `Monday to Friday`. Either may be infinite. */
export function datesPhrase(part: DatePart, least: number, greatest: number): string {
  if (least > greatest) return "no value";
  if (part === "hour" && least === -Infinity) return `before ${greatest + 1}:00`;
  if (part === "hour") return greatest === Infinity ? `${least}:00 or later` : `${least}:00 to ${greatest}:59`;
  if (part === "year" && least === -Infinity) return `${greatest} or earlier`;
  if (part === "year" && greatest === Infinity) return `${least} or later`;
  const names =
    part === "year"
      ? Array.from(new Set([least, greatest]), String)
      : DATE_NAMES[part].filter((_, place) => least <= place + 1 && place + 1 <= greatest);
  if (names.length < 2) return names[0] ?? "no value";
  return `${names[0]} ${names.length === 2 && part !== "year" ? "or" : "to"} ${names.at(-1)}`;
}

/** What follows "COLUMN is", for a value that is present. It names about `most` categories. */
export function phrase(condition: ColumnCondition, model: Model, most = Infinity): string {
  if (condition.kind === "missing") return "missing";
  if (condition.kind === "category") return categoriesPhrase(condition, most);
  if (condition.kind === "values") return condition.values.join(" or ");
  const { above, atMost, part } = condition;
  if (part && (above ?? atMost) !== undefined) {
    return datesPhrase(part, Math.floor(above ?? -Infinity) + 1, Math.floor(atMost ?? Infinity));
  }
  const { low, high } = limitsOf(condition);
  const amount = (value: number): string => thresholdAmount(value, condition.column, model);
  if (low && low.value === high?.value) return amount(low.value);
  const bounds = [
    ...(low ? [`${low.included ? "at least" : "over"} ${amount(low.value)}`] : []),
    ...(high ? [`${high.included ? "up to" : "under"} ${amount(high.value)}`] : []),
  ];
  return bounds.join(", ") || "any value";
}

/** Every split has a side for missing and for new values. They are worth a reader's time only where the data has some. */
function otherValues(condition: ColumnCondition, { gaps, strangers }: ReportFacts): string[] {
  if (condition.kind === "missing") return [];
  const listsUnseen =
    condition.kind === "category" && condition.unseen !== condition.except && condition.categories.length > 0;
  return [
    ...(listsUnseen && strangers.has(condition.column) ? [condition.unseen ? "or new" : "but not new"] : []),
    ...(condition.missing && gaps.has(condition.column) ? [OR_MISSING] : []),
  ];
}

/** After a list of exceptions, "or missing" would read as one more of them, so it goes first. */
export function fullPhrase(condition: ColumnCondition, facts: ReportFacts, most?: number): string {
  const others = otherValues(condition, facts);
  const leads = condition.kind === "category" && condition.except && others.includes(OR_MISSING);
  const [main, rest] = [phrase(condition, facts.model, most), others.filter((other) => !leads || other !== OR_MISSING)];
  return [leads ? `missing, or ${main}` : main, ...rest].join(", ");
}

/** What a fork asks of one branch: a phrase, then any asides. No list is cut, so that a reader can always choose. */
export function forkPhrases(condition: ColumnCondition, takesRest: boolean, facts: ReportFacts): string[] {
  if (condition.kind === "category" && takesRest)
    return ["any other value", ...otherValues({ ...condition, except: true }, facts)];
  if (condition.kind === "category" && condition.except) return [fullPhrase(condition, facts)];
  return [phrase(condition, facts.model), ...otherValues(condition, facts)];
}

/** A sum or a leaf's formula, cut before each sign so that it can be set on several lines. */
export function termsOf(text: string): string[] {
  return text.match(/(?:"(?:[^"\\]|\\.)*"|(?! [+-] ).)+/gs)?.map((term) => term.trim()) ?? [];
}

export function answerPhrase({ answer, linear, adds = 0, to }: LeafPrediction, { model }: ReportFacts): string {
  if (linear) return `${linear.formula}, ${limitsText(linear)}`;
  if (answer === undefined)
    return to === undefined ? targetAmount(signedText(adds), model) : `${signedText(adds)} to ${to}`;
  return model.task === "regression" ? targetAmount(figureText(Number(answer), 6), model) : String(answer);
}

/** Such as `93.2% right · 412 rows`. */
export function evidencePhrase(
  { rows = 0 }: Coverage,
  { confidence, error }: LeafPrediction,
  facts: ReportFacts,
): string {
  const unit = unitOf(facts.model);
  if (rows === 0) return `no ${unit}s here`;
  if (confidence !== undefined) return `${percentText(confidence)} right${byWeight(facts)} · ${counted(rows, unit)}`;
  return `${error === undefined ? "" : `off by ${targetAmount(figureText(error, 3), facts.model)}${byWeight(facts)} · `}${counted(rows, unit)}`;
}

/** A branch's impurity as a list of one, if it was asked for. */
export function impurityPhrases({ node }: OutlineNode, { impurities }: ReportFacts): string[] {
  return impurities ? [impurities[node]] : [];
}

/** What one of a model's inputs is. */
export function inputNoun({ stream }: Model): string {
  return stream ? "statistic" : "column";
}

export function foldPhrase({ leaves, part }: CollapsedSubtree): string {
  return part ? `Part ${part}: ${counted(leaves, "rule")}` : `${counted(leaves, "rule")} not drawn`;
}

export function colourOf(label: Label | undefined, { outcomes }: ReportFacts): string {
  const place = label === undefined ? -1 : outcomes.labels.indexOf(label);
  return place < 0 ? GREEN : labelColour(place);
}
