// `build --check`: finds the stale files, and shows which rules a build would change.

import { existsSync, readFileSync } from "node:fs";
import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { type DiffResult, diff, differenceText } from "../diff.ts";
import { isModule } from "../files/model.ts";
import { readTable } from "../files/table.ts";
import { type FileToWrite, MODEL_FILE, type Written } from "../files/write.ts";
import { pickOptions } from "../options/declare.ts";
import { RULES_SHOWN } from "../options/diff.ts";
import { readingOptions } from "../options/reading.ts";
import type { ModelEntry } from "./config.ts";
import type { RenderedModel } from "./make.ts";

export interface Staleness {
  /** Which files are stale and what a build would change, in words. */
  readonly text: string;
  /** From the model in a stale file to the new model, if a stale file can be read back. */
  readonly difference?: DiffResult;
}

/** Strings and numbers keep their spelling, and keys their order: a device takes a digest of firmware JSON's tokens. */
function jsonTokens(text: string): string | undefined {
  return text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+|[^ \t\r\n]/g)?.join(" ");
}

/** Whether a formatter, or git's line endings, could have made `found` of `text`. */
async function sameButForFormatting(name: string, found: string, text: string): Promise<boolean> {
  if (found.replaceAll("\r\n", "\n") === text) return true;
  if (/\.[cm]?[jt]s$/i.test(name)) return (await import("../../read-back/same-code.ts")).sameCode(found, text);
  return text.startsWith("{") && jsonTokens(found) === jsonTokens(text);
}

async function faultOf({ name, text }: FileToWrite): Promise<string | undefined> {
  if (!existsSync(name)) return "is missing";
  if (typeof text !== "string") return readFileSync(name).equals(text) ? undefined : "differs";
  const found = readFileSync(name, "utf8");
  if (found === text || (await sameButForFormatting(name, found, text))) return undefined;
  const lines = found.split(/\r?\n/);
  const wanted = text.split("\n");
  const at = wanted.findIndex((line, index) => line !== lines[index]);
  return `differs from line ${at < 0 ? wanted.length : at + 1}`;
}

async function differenceFrom(path: string, model: Model, { data, options }: ModelEntry): Promise<DiffResult> {
  const table = await readTable(data, pickOptions(readingOptions, options));
  // The table may no longer have a column that the old model reads.
  const onRows = await diff(path, model, { maxRules: RULES_SHOWN, data: table }).catch(() =>
    diff(path, model, { maxRules: RULES_SHOWN }),
  );
  // The new model was trained on these rows, so a score on these rows would be optimistic.
  const unscored = { fixed: undefined, broken: undefined };
  return {
    ...onRows,
    ...unscored,
    score: undefined,
    changes: onRows.changes.map((change) => ({ ...change, ...unscored })),
  };
}

/** The first of `files` whose predictions would change. A module may have been edited apart from its model file. */
async function explain(files: readonly FileToWrite[], model: Model, entry: ModelEntry): Promise<Staleness | undefined> {
  let unread: Staleness | undefined;
  let same: Staleness | undefined;
  for (const { name } of files) {
    try {
      const difference = await differenceFrom(name, model, entry);
      if (!difference.equivalent) return { text: differenceText(difference), difference };
      same = {
        text: "No prediction changes. What differs is probabilities, statistics or the form of the code.",
        difference,
      };
    } catch (error) {
      if (!(error instanceof EspalierError)) throw error;
      unread = { text: `No rules can be shown: ${error.message}` };
    }
  }
  return unread ?? same;
}

/** Compares the files on disk with the rendered files. */
export async function checkRendered(
  entry: ModelEntry,
  rendered: RenderedModel,
): Promise<{ files: Written[]; stale?: Staleness }> {
  const checked = await Promise.all(rendered.files.map(async (file) => ({ ...file, fault: await faultOf(file) })));
  const files = checked.map(({ name, text, fault }) => ({ name, bytes: Buffer.byteLength(text), changed: !!fault }));
  const stale = checked.filter(({ fault }) => fault);
  if (stale.length === 0) return { files };
  // Model files come first, since they load fastest.
  const readable = (among: readonly FileToWrite[]): FileToWrite[] =>
    among.filter(({ text }) => MODEL_FILE.test(String(text))).concat(among.filter(({ name }) => isModule(name)));
  const reason =
    readable(checked).length === 0
      ? { text: 'To see which rules change, list a model file in "out".' }
      : await explain(readable(stale.filter(({ name }) => existsSync(name))), rendered.model, entry);
  const list = stale.map(({ name, fault }) => `stale: ${name} ${fault}`).join("\n");
  return { files, stale: { ...reason, text: reason ? `${list}\n\n${reason.text}` : list } };
}
