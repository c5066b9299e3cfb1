import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { binaryUpdate, packUpdate, unpackUpdate } from "../../../src/emit/firmware/binary.ts";
import { binaryReader } from "../../../src/emit/firmware/binary-reader.ts";
import { need, scratch } from "../../support/command.ts";
import { optionsFor } from "../../support/headers.ts";
import { MODEL_KINDS, randomModel } from "../../support/models.ts";

/** Seconds of CPU time for a long run. Without it, the run is a fixed number of seeded mutations. */
const SECONDS = Number(process.env.ESPALIER_FUZZ_SECONDS ?? 0);

const IMAGES = [
  { kind: "classifier", labels: 3 },
  { kind: "classifier", labels: 2, probabilities: true, terms: true },
  { kind: "margin", labels: 2 },
  { kind: "vote", labels: 3, terms: true },
  { kind: "margin", labels: 2, arithmetic: "f32", probabilities: true },
  { kind: "softmax", labels: 3, arithmetic: "f64", probabilities: true },
  { kind: "sum", labels: 0, terms: true },
];

/** A small model with so many labels, if this kind has one. */
function modelWith(labels, kind, arithmetic = "fixed") {
  for (let seed = 0; seed < 60; seed++) {
    const model = randomModel(seed, { kind, arithmetic, leaves: 4, trees: 2 });
    if (model.labels.length === labels && model.features[3].categories.length === 40) return model;
  }
}

/** The first split tests a sum, and a single tree of values has linear leaves. */
function withTerms({ digest, arrays }) {
  const single = arrays.trees?.length === 2 && arrays.rule[1] === 0;
  const added = {
    tests: arrays.tests.with(0, -1),
    codes: [2, 0, 99],
    terms: [1, 3, 1024, 31, 4, -2, 0, -8191],
    linear: single ? arrays.leaves.flatMap((_, leaf) => [(leaf % 3) - 1, -50, 50]) : [],
  };
  return packUpdate({ digest, arrays: { ...arrays, ...added } });
}

function files() {
  const made = {};
  const rows = IMAGES.map(({ kind, labels, arithmetic, ...given }, at) => {
    const declared = [{}, { type: at < 3 ? "i8" : "f64" }, { type: "i16", sentinel: -1 }, {}];
    const model = modelWith(labels, kind, arithmetic);
    const options = optionsFor(model, { ...given, declared, name: `m${at}` });
    made[`m${at}.h`] = binaryReader.emit(model, options).code;
    for (const [index, each] of MODEL_KINDS.flatMap((kind) => [kind, kind, kind]).entries()) {
      const other = modelWith(labels, each, ["fixed", "f32", "f64"][index % 3]);
      const plain = other && binaryUpdate(other, options);
      for (const [form, bytes] of (plain ? [plain, withTerms(unpackUpdate(plain))] : []).entries()) {
        bytes.writeUInt16LE(at, 16);
        made[`corpus/${at}-${index}-${form}`] = bytes;
      }
    }
    const answers = [
      `volatile double answer = m${at}_predict(&model, &input); (void)answer`,
      labels > 0 && `assert((uint32_t)m${at}_reader_place(&model, &input) < ${labels})`,
      given.probabilities && `float shares[${labels}]; m${at}_probabilities(&model, &input, shares)`,
    ];
    return `X(m${at}, ${unpackUpdate(binaryUpdate(model, options)).digest}u, ${answers.filter(Boolean).join("; ")})`;
  });
  const includes = IMAGES.map((_, at) => `#include "m${at}.h"\n`).join("");
  return { ...made, "images.h": `${includes}#define IMAGES(X) ${rows.join(" ")}\n` };
}

test("readers survive mutated updates under ASan and UBSan", { timeout: SECONDS ? 0 : undefined }, (context) => {
  const cwd = scratch(files());
  const sanitizers = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"];
  const sources = ["-I.", join(import.meta.dirname, "binary-fuzz.c")];
  execFileSync(need(context, "clang"), [SECONDS ? "-O1" : "-O0", "-g", ...sanitizers, ...sources, "-o", "fuzz"], {
    cwd,
  });
  const command = "exec ./fuzz corpus -seed=1 -max_len=600 -timeout=60";
  const script = SECONDS ? `ulimit -S -t ${SECONDS}; ${command}` : `${command} -runs=20000`;
  const { status, signal, stderr } = spawnSync("sh", ["-c", script], { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
  expect(signal ?? status, stderr.split("\n").slice(-60).join("\n")).toBe(SECONDS ? "SIGXCPU" : 0);
  // A run in which every update was refused would prove little.
  expect(stderr.match(/an image answered/g)).toHaveLength(IMAGES.length);
  if (SECONDS) console.log(stderr.match(/^#\d+.*/gm).at(-1));
});
