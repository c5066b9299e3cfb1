// Writes test vectors: rows and the model's predictions, for a self-test on a device.

import { extname } from "node:path";
import { numberLiteral, valueLiteral } from "../emit/js/literals.ts";
import { BANNER } from "../emit/target.ts";
import { EspalierError, quote } from "../error.ts";
import { predictRow } from "../model/evaluate.ts";
import { featureFunction } from "../model/features.ts";
import type { Label, Model } from "../model/model.ts";
import { selfTest } from "../verify/c/self-test.ts";
import { valueTolerance } from "../verify/compare.ts";
import { type Case, readerOf } from "../verify/readings.ts";
import type { Subject } from "../verify/subject.ts";
import { csvCell, readsAsFormula } from "./files/csv.ts";

type Writer = (model: Model, cases: readonly Case[], subject: Subject) => string;

/** Per row, the input values and then the prediction, each written by `spell`. */
function spelled(model: Model, cases: readonly Case[], missing: string, spell: (value: Label) => string): string[][] {
  const readers = model.inputs.map((input) => readerOf(input));
  const featuresOf = featureFunction(model);
  return cases.map(({ row, texts }) => {
    const prediction = predictRow(model, featuresOf(row));
    const readings = readers.map((read, at) => read(row[at], texts?.[at]));
    const cells = [...readings, model.task === "regression" ? prediction : model.labels[prediction]];
    return cells.map((cell) => (cell === null ? missing : spell(cell)));
  });
}

function asCsv(model: Model, cases: readonly Case[]): string {
  const exactCell = (value: Label): string => {
    if (!readsAsFormula(value)) return csvCell(value);
    throw new EspalierError(
      `a spreadsheet would run ${quote(String(value))} as a formula, so CSV cannot hold it as it is.`,
      {
        remedy: "End the name of --vectors with .json.",
      },
    );
  };
  const header = [...model.inputs.map(({ name }) => name), model.target].map(csvCell);
  return [header, ...spelled(model, cases, "", exactCell)].map((cells) => `${cells.join()}\n`).join("");
}

function asJson(model: Model, cases: readonly Case[]): string {
  // JSON has no infinity, but a parser reads a number this large as one.
  const spell = (value: Label): string =>
    typeof value === "number" ? numberLiteral(value, "module").replace("Infinity", "1e999") : JSON.stringify(value);
  const lines = spelled(model, cases, "null", spell).map(
    (cells) => `    { "input": [${cells.slice(0, -1).join(", ")}], "answer": ${cells.at(-1)} }`,
  );
  return `{
  "format": "espalier-vectors",
  "features": ${JSON.stringify(model.inputs.map(({ name }) => name))},
  "rows": [\n${lines.join(",\n")}\n  ]
}
`;
}

function asScript(model: Model, cases: readonly Case[]): string {
  const spell = (value: Label): string => valueLiteral(value, "es5");
  const tolerance = valueTolerance(model);
  const close = tolerance > 0 ? ` && !(Math.abs(answer / expected - 1) <= ${spell(tolerance)})` : "";
  const lines = spelled(model, cases, "null", spell).map((cells) => `  [${cells.join(", ")}]`);
  return `// ${BANNER}

/** Returns 0 if every answer is right, or else the first wrong row, counted from 1. \`array\` is for array input. */
function selfTest(predict, array) {
  var names = [${model.inputs.map(({ name }) => spell(name)).join(", ")}];
  for (var row = 0; row < selfTest.rows.length; row++) {
    var cells = selfTest.rows[row];
    var input = array ? [] : Object.create(null);
    for (var at = 0; at < names.length; at++) input[array ? at : names[at]] = cells[at];
    var answer = predict(input);
    var expected = cells[names.length];
    if (answer !== expected${close}) return row + 1;
  }
  return 0;
}

if (typeof exports === "object") exports.selfTest = selfTest;

selfTest.rows = [\n${lines.join(",\n")}\n];
`;
}

const WRITERS: Readonly<Record<string, Writer>> = {
  ".h": (_, cases, { header }) =>
    selfTest(
      header as NonNullable<typeof header>,
      cases.map(({ row }) => row),
    ),
  ".js": asScript,
  ".json": asJson,
  ".csv": asCsv,
};

/** What writes the vectors at `path`, and which of the files to verify gives their input types. */
export function planVectors(
  path: string,
  formats: readonly string[],
): { write: Writer; source: number; inFlash: boolean } {
  const ending = extname(path).toLowerCase();
  if (!Object.hasOwn(WRITERS, ending)) {
    throw new EspalierError("this file extension is not a known format for --vectors.", {
      file: path,
      remedy: `End the name with one of ${Object.keys(WRITERS).join(", ")}.`,
    });
  }
  const inFlash = ending === ".h";
  const source = inFlash ? formats.indexOf("c") : 0;
  if (source >= 0) return { write: WRITERS[ending], source, inFlash };
  throw new EspalierError("--vectors in C are for a header, and none is to be verified.", {
    file: path,
    remedy: "Name the model's .h too, or write the vectors as .json or .csv.",
  });
}
