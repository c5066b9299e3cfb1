// `build`: trains the config file's models that are out of date, and then writes or checks their files.

import { scoreLine } from "../../metrics/wording.ts";
import type { HeldOutScore } from "../../model/model.ts";
import { nameText } from "../../text.ts";
import type { Confirm, Written } from "../files/write.ts";
import { type BuildOptions, buildOptions } from "../options/build.ts";
import { checkOptions } from "../options/check.ts";
import type { Staleness } from "./check.ts";
import { type Config, inModel, type ModelEntry, readConfig } from "./config.ts";
import { withKeys } from "./keys.ts";
import type { RenderedModel } from "./make.ts";
import { inputDigest, intactFiles, readStamps, type Stamp, type Stamps, stampOf, writeStamps } from "./stamps.ts";

export interface BuiltModel {
  readonly target: string;
  /** False when nothing that the model rests on had changed. */
  readonly trained: boolean;
  /** Under `check`, `changed` marks the files that are stale. */
  readonly files: readonly Written[];
  readonly notices: readonly string[];
  readonly score?: HeldOutScore;
  /** For a retrain with no `score`: the last that the model recorded. */
  readonly lastScore?: HeldOutScore;
  /** Under `check`, when some file is out of date. */
  readonly stale?: Staleness;
}

export interface BuildResult {
  /** Whether `check` found a file out of date. */
  readonly stale: boolean;
  readonly models: readonly BuiltModel[];
}

/** The line that tells of a model's score. */
export function describeScore(model: BuiltModel): string {
  return `${nameText(model.target)}: ${scoreLine(model)}`;
}

/** A config entry, with either its up-to-date files or the newly rendered model. */
interface ModelBuild {
  readonly entry: ModelEntry;
  readonly digest?: string;
  readonly stamp?: Stamp;
  readonly intact?: readonly Written[];
  rendered?: RenderedModel;
}

/** Makes every model that is not up to date, in memory. A mistake in any one's outputs is found before any trains. */
async function make(config: Config, builds: readonly ModelBuild[], force: boolean): Promise<void> {
  const { checkEntryOutputs, makeModel } = await import("./make.ts");
  const blame =
    (entry: ModelEntry) =>
    (error: unknown): Promise<never> =>
      Promise.reject(inModel(config.path, entry.number, error));
  const inputs = [config.path, ...config.entries.flatMap((entry) => entry.inputs)];
  for (const { entry } of builds) await checkEntryOutputs(entry, force, inputs).catch(blame(entry));
  for (const each of builds) each.rendered = await makeModel(each.entry).catch(blame(each.entry));
}

function builtModel({ entry, stamp, intact = [], rendered }: ModelBuild, written: readonly Written[]): BuiltModel {
  const { score, lastScore } = (rendered ? rendered.training : stamp) ?? {};
  const scored = { target: entry.options.target as string, score, lastScore };
  if (!rendered) return { ...scored, trained: false, files: intact, notices: [] };
  const files = written.filter(({ name }) => rendered.files.some((file) => file.name === name));
  return {
    ...scored,
    trained: true,
    files,
    notices: rendered.training?.notices.map(withKeys) ?? [],
  };
}

async function checkBuild(each: ModelBuild): Promise<BuiltModel> {
  if (!each.rendered) return builtModel(each, []);
  const { files, stale } = await (await import("./check.ts")).checkRendered(each.entry, each.rendered);
  return { ...builtModel(each, files), stale };
}

function stampsAfter(config: Config, builds: readonly ModelBuild[]): Stamps {
  const stamps: Stamps = new Map();
  for (const { entry, digest, stamp, rendered } of builds) {
    // If an input changed during training, either version may have been read.
    if (!digest || (rendered && inputDigest(entry) !== digest)) continue;
    const now = rendered ? stampOf(config, rendered.files, rendered.training) : stamp;
    if (now) stamps.set(digest, now);
  }
  return stamps;
}

/** Makes what the config file lists. If any model fails, no file changes. */
export async function build(options: BuildOptions = {}): Promise<BuildResult> {
  return buildAndConfirm(options);
}

/** `build`, with a last step whose failure undoes it. */
export async function buildAndConfirm(options: BuildOptions, confirm?: Confirm<BuildResult>): Promise<BuildResult> {
  checkOptions(buildOptions, options);
  const { check = false, force = false } = options;
  const config = readConfig(options.config);
  const stamps = readStamps(config);
  const builds = config.entries.map((entry): ModelBuild => {
    const digest = inputDigest(entry);
    const stamp = digest ? stamps.get(digest) : undefined;
    return { entry, digest, stamp, intact: stamp ? intactFiles(config, stamp) : undefined };
  });
  const due = builds.filter((each) => !each.intact);
  // To a check, a file that espalier did not write is only one more stale file.
  if (due.length > 0) await make(config, due, force || check);
  if (check || due.length === 0) {
    const models = await Promise.all(builds.map(checkBuild));
    const result = { stale: models.some((model) => model.stale), models };
    await confirm?.(result);
    return result;
  }
  const resultOf = (written: readonly Written[]): BuildResult => ({
    stale: false,
    models: builds.map((each) => builtModel(each, written)),
  });
  const files = due.flatMap((each) => each.rendered?.files ?? []);
  const { writeFiles } = await import("../files/write.ts");
  const written = await writeFiles(files, { force }, async (each) => confirm?.(resultOf(each)));
  writeStamps(config, stampsAfter(config, builds));
  return resultOf(written);
}
