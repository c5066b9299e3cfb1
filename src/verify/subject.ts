// From a generated file of any format to the way to run it.

import type { FormatName } from "../emit/formats.ts";
import type { Chip } from "../emit/target.ts";
import type { Model } from "../model/model.ts";
import { loadedReader, measureReader, readerFor } from "./c/firmware.ts";
import { type Header, readHeader } from "./c/header.ts";
import { type Footprint, measureHeader } from "./c/measure.ts";
import { headerRunner } from "./c/run.ts";
import { scriptRunner } from "./js/run.ts";
import type { Domain } from "./probes.ts";
import type { Runner } from "./runner.ts";

export interface Source {
  readonly format: Exclude<FormatName, "model">;
  readonly text: string;
}

/** A generated file of any format, ready to run. */
export interface Subject {
  readonly domains: readonly Domain[];
  readonly runner: Runner;
  /** Whether it runs in engines that have no compiler, and so are slow. */
  readonly interpreted?: boolean;
  /** For a plain C header. */
  readonly header?: Header;
  /** For C. Undefined when the chip's compiler is not installed. */
  readonly measure?: (chip: Chip) => Promise<Footprint | undefined>;
}

function compiled(header: Header): Subject {
  return { domains: header.domains, runner: headerRunner(header) };
}

/** Throws a `RunFailure` if the file shows that it is not the model's. A reader loads `json`, where there is one. */
export function subjectOf(model: Model, { format, text }: Source, json?: string): Subject {
  if (format === "firmware") return compiled(loadedReader(model, readerFor(model, text), text));
  if (format === "reader") {
    const header = loadedReader(model, text, json);
    return { ...compiled(header), measure: (chip) => measureReader(text, header, chip) };
  }
  if (format === "c") {
    const header = readHeader(text, model);
    return { ...compiled(header), header, measure: (chip) => measureHeader(header, chip) };
  }
  return { domains: [], runner: scriptRunner(model, { format, text }), interpreted: format === "es5" };
}
