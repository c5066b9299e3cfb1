import type { HeldOutScore } from "../../model/model.ts";
import type { Written } from "../files/write.ts";
import { type BuildOptions, buildOptions } from "../options/build.ts";
import { checkOptions } from "../options/check.ts";
import type { Staleness } from "./check.ts";
import { type Config, inModel, type Job, readConfig } from "./config.ts";
import type { Made } from "./make.ts";
import { inputDigest, intactFiles, readStamps, type Stamps, stampOf, writeStamps } from "./stamps.ts";

export interface BuiltModel {
  /** False when nothing that the model rests on had changed. */
  readonly trained: boolean;
  /** Under `check`, `changed` marks the files that a build would write. */
  readonly files: readonly Written[];
  readonly notices: readonly string[];
  readonly score?: HeldOutScore;
  /** Under `check`, when some file is out of date. */
  readonly stale?: Staleness;
}

export interface BuildResult {
  /** Whether `check` found a file out of date. */
  readonly stale: boolean;
  readonly models: readonly BuiltModel[];
}

/** A job, and either its files that are up to date or what was made in their place. */
interface Step {
  readonly job: Job;
  readonly digest?: string;
  readonly intact?: readonly Written[];
  made?: Made;
}

/** Makes every model that is not up to date, in memory. A mistake in any one's outputs is found before any trains. */
async function make(config: Config, steps: readonly Step[], force: boolean): Promise<void> {
  const { checkJob, makeModel } = await import("./make.ts");
  const blame =
    (job: Job) =>
    (error: unknown): Promise<never> =>
      Promise.reject(inModel(config.path, job.number, error));
  for (const { job } of steps) await checkJob(job, force).catch(blame(job));
  for (const step of steps) step.made = await makeModel(step.job).catch(blame(step.job));
}

function builtModel({ intact = [], made }: Step, written: readonly Written[]): BuiltModel {
  if (!made) return { trained: false, files: intact, notices: [] };
  const files = written.filter(({ name }) => made.files.some((file) => file.name === name));
  return { trained: true, files, notices: made.training?.notices ?? [], score: made.training?.score };
}

async function checkStep(step: Step): Promise<BuiltModel> {
  if (!step.made) return builtModel(step, []);
  const { files, stale } = await (await import("./check.ts")).checkMade(step.job, step.made);
  return { ...builtModel(step, files), stale };
}

function stampsAfter(config: Config, steps: readonly Step[], earlier: Stamps): Stamps {
  const stamps: Stamps = new Map();
  for (const { job, digest, made } of steps) {
    // If an input changed during training, it is not known which version was read.
    if (!digest || (made && inputDigest(job) !== digest)) continue;
    stamps.set(digest, made ? stampOf(config, made.files) : (earlier.get(digest) ?? []));
  }
  return stamps;
}

/** Makes what the config file lists. If any model fails, no file changes. */
export async function build(options: BuildOptions = {}): Promise<BuildResult> {
  checkOptions(buildOptions, options);
  const { check = false, force = false } = options;
  const config = readConfig(options.config);
  const stamps = readStamps(config);
  const steps = config.jobs.map((job): Step => {
    const digest = inputDigest(job);
    const stamp = digest && stamps.get(digest);
    return { job, digest, intact: stamp ? intactFiles(config, stamp) : undefined };
  });
  const due = steps.filter((step) => !step.intact);
  if (due.length === 0) return { stale: false, models: steps.map((step) => builtModel(step, [])) };

  // To a check, a file that espalier did not write is only one more stale file.
  await make(config, due, force || check);
  if (check) {
    const models = await Promise.all(steps.map(checkStep));
    return { stale: models.some((model) => model.stale), models };
  }
  const files = due.flatMap((step) => step.made?.files ?? []);
  const written = await (await import("../files/write.ts")).writeFiles(files, { force });
  writeStamps(config, stampsAfter(config, steps, stamps));
  return { stale: false, models: steps.map((step) => builtModel(step, written)) };
}
