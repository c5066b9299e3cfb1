// Numbers with the unit that their column had in the training table.

import type { Model } from "../model/model.ts";
import { figureText } from "../text.ts";

/** A currency's sign goes after the number's sign and before its digits. Any other unit follows the number. */
function withUnit(figure: string, unit: string | undefined): string {
  if (!unit) return figure;
  if (/^[A-Z]{0,3}\p{Sc}$/u.test(unit)) return figure.replace(/^[+-]?/, (sign) => sign + unit);
  return /^[%‰°]$/.test(unit) ? figure + unit : `${figure} ${unit}`;
}

/** A `figure` of the target, such as a prediction or an error. */
export function targetAmount(figure: string, { task, training }: Model): string {
  return task === "regression" ? withUnit(figure, training?.reading?.target?.unit) : figure;
}

/** A `figure` of the feature `name`. A computed feature has no unit. */
export function columnAmount(figure: string, name: string, { inputs }: Model): string {
  const input = inputs.find((each) => each.name === name);
  return withUnit(figure, input?.kind === "number" ? input.unit : undefined);
}

/** A threshold with all its digits. Four with no unit are not grouped, since they may be a year. */
export function thresholdAmount(value: number, name: string, model: Model): string {
  const exact = String(value);
  const amount = columnAmount(exact, name, model);
  if (Math.abs(value) < (amount === exact ? 10_000 : 1000) || Math.abs(value) >= 1e15) return amount;
  return columnAmount(figureText(Math.trunc(value)) + exact.replace(/^[^.]*/, ""), name, model);
}
