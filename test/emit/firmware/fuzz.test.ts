import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firmware } from "../../../src/emit/firmware/json.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
import { withoutChecksum } from "../../support/firmware.ts";
import { optionsFor } from "../../support/headers.ts";
import { MODEL_KINDS, randomModel } from "../../support/models.ts";

/** Seconds of CPU time for a long run. Without it, the run is a fixed number of seeded mutations. */
const SECONDS = Number(process.env.ESPALIER_FUZZ_SECONDS ?? 0);

/** Small models of every kind and arithmetic, with the inputs that fuzz.c declares. */
function seeds() {
  const files = {};
  for (let seed = 0; Object.keys(files).length < 126; seed++) {
    const count = Object.keys(files).length;
    const [kind, arithmetic] = [MODEL_KINDS[count % 7], ["fixed", "f32", "f64"][count % 3]];
    const model = randomModel(seed, { kind, arithmetic, leaves: 4, trees: 2 });
    if (model.labels.length > 3 || model.features[3].categories.length !== 40) continue;
    const probabilities = model.labels.length > 0 && count % 2 === 0;
    const declared = [{}, { type: "f64" }, { type: "i16" }, {}];
    const { code } = firmware.emit(model, optionsFor(model, { probabilities, declared }));
    // Only without its checksum can a mutated model load, and so be asked for answers.
    const text = count < 105 ? withoutChecksum(code) : code;
    files[`corpus/${count}`] = JSON.stringify({ ...JSON.parse(text), interface: { a: ['"}'] } });
  }
  // The same in version 2: the first split tests a sum, and a single tree of values has linear leaves.
  for (const [name, text] of Object.entries(files).slice(0, 42)) {
    const old = JSON.parse(text);
    const single = old.combine === "sum" && old.arithmetic === "fixed" && old.trees.length === 2;
    const document = {
      ...old,
      version: 2,
      splits: old.splits.map((word, at) => (at === 0 ? -1 : word)),
      codes: [2, 0, 99],
      terms: [1, 3, 1024, 31, 4, -2, 0, -8191],
      linear: single ? old.leaves.flatMap((_, leaf) => [(leaf % 3) - 1, -50, 50]) : [],
    };
    files[`${name}-terms`] = JSON.stringify({ ...document, words: old.words + 11 + document.linear.length });
  }
  return files;
}

test("the reader survives mutated models under ASan and UBSan", { timeout: SECONDS ? 0 : undefined }, (context) => {
  const cwd = scratch(seeds());
  const sanitizers = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"];
  const sources = [`-I${join(ROOT, "templates")}`, join(import.meta.dirname, "fuzz.c")];
  execFileSync(need(context, "clang"), ["-O1", "-g", ...sanitizers, ...sources, "-o", "fuzz"], { cwd });
  const command = "exec ./fuzz corpus -seed=1 -max_len=1500 -timeout=600";
  const script = SECONDS ? `ulimit -S -t ${SECONDS}; ${command}` : `${command} -runs=20000`;
  const { status, signal, stderr } = spawnSync("sh", ["-c", script], { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
  const ending = stderr.split("\n").slice(-60).join("\n");
  expect(signal ?? status, ending).toBe(SECONDS ? "SIGXCPU" : 0);
  // A run in which every text was refused would prove little.
  expect(stderr.match(/a kind of device answered/g)).toHaveLength(5);
  if (SECONDS) console.log(stderr.match(/^#\d+.*/gm).at(-1));
});
