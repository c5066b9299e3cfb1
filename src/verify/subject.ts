import type { FormatName } from "../emit/formats.ts";
import type { Chip } from "../emit/target.ts";
import type { Answers } from "../model/evaluate.ts";
import type { Model, Row } from "../model/model.ts";
import { type Header, readHeader } from "./c-header.ts";
import { type Footprint, measureHeader } from "./c-measure.ts";
import { HOST_COMPILERS, runHeader } from "./c-run.ts";
import { loadedReader, measureReader, readerFor } from "./firmware.ts";
import type { Domain } from "./probes.ts";
import { enginesFor, runScript } from "./scripts.ts";

export interface Source {
  readonly format: Exclude<FormatName, "model">;
  readonly text: string;
}

export interface Runner {
  readonly engine: string;
  /** Undefined when the engine is not installed. */
  run(rows: readonly Row[]): Promise<Answers | undefined>;
}

/** A generated file of any format, ready to run. */
export interface Subject {
  readonly domains: readonly Domain[];
  readonly runners: readonly Runner[];
  /** Whether it runs in engines that have no compiler, and so are slow. */
  readonly interpreted?: boolean;
  /** For a plain C header. */
  readonly header?: Header;
  /** For C. Undefined when the chip's compiler is not installed. */
  readonly measure?: (chip: Chip) => Promise<Footprint | undefined>;
}

function compiled(header: Header): Subject {
  const runners = HOST_COMPILERS.map((engine): Runner => ({ engine, run: (rows) => runHeader(header, rows, engine) }));
  return { domains: header.domains, runners };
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
  const runners = enginesFor(format).map(
    (engine): Runner => ({ engine, run: (rows) => runScript(engine, { format, text }, model, rows) }),
  );
  return { domains: [], runners, interpreted: format === "es5" };
}
