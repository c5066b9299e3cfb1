import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { printHeader, unitFor } from "../../src/emit/c/header.ts";
import { packTable } from "../../src/emit/c/table/pack.ts";
import { columnsInTrees } from "../../src/emit/program/sums.ts";
import { simplify } from "../../src/model/simplify.ts";
import { serveFunction } from "../../src/verify/c/driver.ts";
import { readHeader } from "../../src/verify/c/header.ts";
import { FILE_PORTS } from "../../src/verify/c/run.ts";
import { differingRows, referencePredictions } from "../../src/verify/compare.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { decodeAnswers, encodeRows } from "../../src/verify/wire.ts";
import { BOARDS, buildFirmware, runFirmware } from "./chips.mjs";
import { need, scratch } from "./command.ts";

export const STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-pedantic", "-Werror"];

/** `declared` is one declaration for every feature, or a list. */
export function optionsFor(model, { declared = {}, ...given } = {}) {
  const defaults = { name: "model", input: "object", probabilities: false, optimize: "speed", chip: "cortex-m0" };
  return { ...defaults, ...given, declared: Array.isArray(declared) ? declared : model.features.map(() => declared) };
}

let headers = 0;

/** A header under a name of its own, as ifs or as a table whatever their sizes, with the rows that probe it. */
export function headerFor(model, { table = false, rows = undefined, ...given } = {}) {
  const options = optionsFor(model, { name: `m${++headers}`, ...given });
  const unit = unitFor(simplify(model, options.probabilities), options);
  const header = readHeader(
    printHeader(unit, table && columnsInTrees(unit.program.model).length > 0 ? packTable(unit) : undefined),
    model,
  );
  return { ...header, rows: rows ?? [...probeRows(model, header.domains)] };
}

export const bothLayouts = (model, options = {}) =>
  [false, true].map((table) => headerFor(model, { ...options, table }));

/** Builds all the headers into one program for `where`, a chip or a host compiler, and gives each one's answers. */
export function answersOn(context, where, all, flags = []) {
  const board = BOARDS[where];
  need(context, board ? `${board.tools}gcc` : where);
  if (board?.emulator) need(context, board.emulator);
  const sent = all.map((header) => encodeRows(header, header.rows, board?.double));
  const input = Buffer.concat(sent.map(({ bytes }) => bytes));
  const files = Object.fromEntries(all.map(({ text }, at) => [`${at}.h`, text]));
  const loops = all.map(({ api }, at) => `for (long row = 0; row < ${sent[at].count}; row++) ${api.prefix}_serve();`);
  const program = (ports, start, end) =>
    [ports, ...all.map((header, at) => `#include "${at}.h"\n${serveFunction(header)}`)]
      .concat("int main(void) {", start, ...loops, end, "return 0;", "}\n")
      .join("\n");

  let output: Buffer;
  if (board) {
    const cpp = flags.includes("c++");
    const options = { cpp, flags: [...STRICT, ...flags.filter((flag) => flag !== "c++")] };
    output = runFirmware(
      buildFirmware(where, scratch(files), program(board.ports, "", "stop();"), options),
      input,
    ).output;
  } else {
    const main = program(
      FILE_PORTS,
      'rows = fopen("rows", "rb"); answers = fopen("answers", "wb");',
      "fclose(answers);",
    );
    const cwd = scratch({ ...files, "main.c": main, rows: input });
    const language = where.endsWith("++") ? ["-x", "c++", "-std=c++11"] : ["-std=c99"];
    execFileSync(where, [...language, ...STRICT, ...flags, "main.c", "-o", "main"], { cwd, stdio: "pipe" });
    execFileSync(join(cwd, "main"), { cwd, stdio: "pipe" });
    output = readFileSync(join(cwd, "answers"));
  }

  let at = 0;
  return all.map((header, index) => {
    const width = header.real?.name === "f64" ? (board?.double ?? 8) : (header.real?.bytes ?? 8);
    const start = at;
    at += sent[index].count * (width + (header.probabilities ? 4 * header.api.labels.length : 0));
    return decodeAnswers(header, header.rows, output.subarray(start, at), board?.double);
  });
}

/** For each header that differs from its model anywhere, the first such row. */
export function differencesOn(context, where, all, flags = []) {
  return answersOn(context, where, all, flags).flatMap((answers, at) => {
    const { model, rows, api } = all[at];
    const wanted = referencePredictions(model, rows);
    const first = differingRows(model, wanted, answers).slice(0, 1);
    return first.map((row) => `${api.prefix} on ${rows[row]}: ${answers.values[row]}, not ${wanted.values[row]}`);
  });
}
