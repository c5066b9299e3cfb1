// The requirements that an option's declaration lists under `applies`. An option that would do nothing is refused,
// and never ignored. check.ts runs the requirements.

import type { TableFormat } from "../../data/read/files.ts";
import type { FormatName } from "../../emit/formats.ts";
import { quote } from "../../error.ts";
import type { SourceModel } from "../../import/source.ts";
import type { MetricName } from "../../metrics/metric.ts";
import type { Model } from "../../model/model.ts";
import type { TrainingStages } from "../train/stages.ts";
import { flagOf } from "./declare.ts";
import type { ReportContent } from "./report.ts";

/** What a command learns as it runs. A requirement on a fact is checked only when a caller supplies that fact. */
export interface OptionFacts {
  readonly model?: Pick<Model, "task" | "target" | "stream"> & { readonly untrained?: boolean };
  /** The number of labels; 0 for regression. */
  readonly classes?: number;
  readonly hasProbabilities?: boolean;
  readonly takesSamples?: boolean;
  /** Whether `--data` is given. */
  readonly hasData?: boolean;
  readonly targetColumn?: { readonly name: string; readonly inData: boolean };
  /** The metric in use, given or not. */
  readonly metric?: MetricName;
  readonly tableFormat?: TableFormat;
  /** Of the files to write, or to verify. */
  readonly formats?: readonly FormatName[];
  /** Whether some output is code whose bytes can be counted. */
  readonly countsBytes?: boolean;
  readonly reports?: readonly ReportContent[];
  /** The library that saved an imported model. */
  readonly library?: SourceModel["library"];
  /** Whether an imported model adds up trees. */
  readonly isEnsemble?: boolean;
  readonly stages?: TrainingStages;
}

export interface Refusal {
  /** The rest of a sentence that starts with the flag. */
  readonly problem: string;
  readonly remedy?: string;
  /** Whether the option's value is at fault, so that the sentence starts with the flag and the value. */
  readonly ofValue?: boolean;
}

type GivenOptions = Readonly<Record<string, unknown>>;

/** Judges an option that was given. Undefined means that the requirement is met, or cannot be checked yet. */
export type Requirement<Value = unknown> = (
  value: Value,
  options: GivenOptions,
  facts: OptionFacts,
) => Refusal | undefined;

/** A switch that is off counts as not given. */
export function isGiven(value: unknown): boolean {
  return (value ?? false) !== false;
}

interface OtherOption {
  /** The values of the other option that count. By default, all do. */
  readonly values?: readonly (string | number)[];
  readonly reason?: string;
  readonly remedy?: string;
}

function matches(value: unknown, { values }: OtherOption): boolean {
  return values ? values.includes(value as string) : isGiven(value);
}

function refusal(verb: string, name: string, { values, reason, remedy }: OtherOption): Refusal {
  return {
    problem: `${verb} ${flagOf(name)}${values ? ` ${values.join(" or ")}` : ""}${reason ? `: ${reason}` : ""}`,
    remedy,
  };
}

/** The option requires the option `name`. */
export function onlyWith(name: string, other: OtherOption = {}): Requirement {
  return (_, options) => (matches(options[name], other) ? undefined : refusal("needs", name, other));
}

/** The requirement holds only where the option `name` is not given. */
export function unlessGiven(name: string, requirement: Requirement): Requirement {
  return (value, options, facts) => (isGiven(options[name]) ? undefined : requirement(value, options, facts));
}

/** The option conflicts with the option `name`. */
export function notWith(name: string, other: OtherOption = {}): Requirement {
  return (_, options) => (matches(options[name], other) ? refusal("does not apply with", name, other) : undefined);
}

/** The option requires that `holds` be true of a fact. */
export function onlyIf<Name extends keyof OptionFacts>(
  name: Name,
  holds: (fact: NonNullable<OptionFacts[Name]>, options: GivenOptions) => boolean,
  problem: string | ((fact: NonNullable<OptionFacts[Name]>) => string),
  remedy?: string,
): Requirement {
  return (_, options, { [name]: fact }) => {
    if (fact === undefined || holds(fact, options)) return undefined;
    return { problem: typeof problem === "string" ? problem : problem(fact), remedy };
  };
}

/** A requirement that depends on the option's value. `choose` gives false for a value that always applies. */
export function byValue<Value>(choose: (value: Value) => Requirement | false): Requirement<Value> {
  return (value, options, facts) => {
    const requirement = choose(value);
    const refused = requirement ? requirement(value, options, facts) : undefined;
    return refused && { ...refused, ofValue: true };
  };
}

export function onlyFor(task: Model["task"]): Requirement {
  return (_value, _options, { model }) => {
    if (!model || model.task === task) return undefined;
    return {
      problem: `is for ${task}, and ${quote(model.target)} is read as a ${model.task} target`,
      remedy: model.untrained ? `Leave it out, or give --task ${task}.` : undefined,
    };
  };
}

export const needsData: Requirement = onlyIf("hasData", Boolean, "needs --data");
