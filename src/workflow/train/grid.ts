// Expands `--grid` into the points of a grid search.

import * as v from "valibot";
import { EspalierError, quote, suggest } from "../../error.ts";
import { checkValues } from "../options/check.ts";
import { type Declarations, flagOf } from "../options/declare.ts";
import { type TrainingOptions, trainingOptions } from "../options/training.ts";

const DECLARATIONS: Declarations = trainingOptions;
const TUNABLE = Object.keys(DECLARATIONS).filter((name) => DECLARATIONS[name].tunable) as (keyof TrainingOptions)[];

const MOST_POINTS = 10_000;

function tooManyPoints(): EspalierError {
  return new EspalierError(`--grid has more than the limit of ${MOST_POINTS} combinations.`);
}

/** The whole numbers of a range such as `1..10`, with both ends. Any other value stands for itself. */
function expandRange(value: string | number): (string | number)[] {
  if (typeof value === "number" || !value.includes("..")) return [value];
  const [first, last] = /^(\d+)\.\.(\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (!(first <= last)) {
    const remedy = "A range goes up from one whole number to another, as in 1..10. List other values with commas.";
    throw new EspalierError(`--grid cannot count through ${quote(value)}.`, { remedy });
  }
  if (last - first >= MOST_POINTS) throw tooManyPoints();
  return Array.from({ length: last - first + 1 }, (_, step) => first + step);
}

/** The options with the grid's keys in camel case and its ranges spelled out, as `planOf` reads options. */
export function withGridNames<Options extends TrainingOptions>(options: Options): Options {
  if (!options.grid) return options;
  const entries = Object.entries(options.grid).map(([key, values]) => {
    const name = TUNABLE.find((each) => each === key || flagOf(each) === `--${key}`);
    if (!name) {
      const remedy = suggest(
        key,
        TUNABLE.map((each) => flagOf(each).slice(2)),
      );
      throw new EspalierError(`--grid cannot vary ${quote(key)}.`, { remedy });
    }
    if (values.length === 0) throw new EspalierError(`--grid has no values for ${quote(key)}.`);
    if (options[name] !== undefined) {
      throw new EspalierError(`${flagOf(name)} is given both alone and in --grid.`, { remedy: "Give it only once." });
    }
    return [name, values.flatMap(expandRange)];
  });
  return { ...options, grid: Object.fromEntries(entries) };
}

/** Every combination of the grid's values, the last option varying fastest. Without a grid, one that sets nothing. */
export function gridPoints({ grid = {} }: TrainingOptions): TrainingOptions[] {
  if (Object.values(grid).reduce((count, values) => count * values.length, 1) > MOST_POINTS) throw tooManyPoints();
  let points: TrainingOptions[] = [{}];
  for (const [name, values] of Object.entries(grid)) {
    // `none` leaves an option out, unless `none` is one of the option's own values.
    const noneIsValue = v.is(DECLARATIONS[name].schema, "none");
    const settings = values.map((value) => ({ [name]: value === "none" && !noneIsValue ? undefined : value }));
    for (const setting of settings) checkValues(trainingOptions, setting);
    points = points.flatMap((point) => settings.map((setting) => ({ ...point, ...setting })));
  }
  return points;
}

/** A grid point as flags. */
export function describePoint(point: TrainingOptions): string {
  return Object.entries(point)
    .map(([name, value]) => (value === undefined ? `no ${flagOf(name)}` : `${flagOf(name)} ${value}`))
    .join(", ");
}
