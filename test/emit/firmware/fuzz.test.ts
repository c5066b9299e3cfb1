import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firmware } from "../../../src/emit/firmware/json.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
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
    files[`corpus/${count}`] = JSON.stringify({ ...JSON.parse(code), interface: { a: ['"}'] } });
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
