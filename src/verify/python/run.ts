// Running a module in CPython and in MicroPython.

import type { Model } from "../../model/model.ts";
import { NO_ANSWER } from "../compare.ts";
import { packRows, partsOf, readAnswers } from "../packed-rows.ts";
import type { Case } from "../readings.ts";
import type { Runner } from "../runner.ts";

/** Each engine's command. MicroPython's heap is fixed, and has to hold the module's whole syntax tree. */
export const INTERPRETERS: Readonly<Record<string, (sourceLength: number) => string[]>> = {
  CPython: () => ["python3", "-I"],
  MicroPython: (sourceLength) => ["micropython", "-X", `heapsize=${32 + Math.ceil(sourceLength / 20_000)}M`],
};

/** Defines `run`, which prints what a module's source answers to a job. */
export const DRIVER: string = `import json, math, time

def decode(item):
    if isinstance(item, dict):
        return time.gmtime(int(decode(item["time"])) // 1000)
    if not isinstance(item, list):
        return item
    sign, high, low, exponent = item
    return sign * (float("inf") if exponent > 971 else math.ldexp(high * 67108864 + low, exponent))

def encode(x):
    if not isinstance(x, float) or math.isnan(x):
        return "NaN 0 0"
    if math.isinf(x):
        return "Infinity 0 0" if x > 0 else "-Infinity 0 0"
    fraction, exponent = math.frexp(x)
    return "0 " + str(int(math.ldexp(fraction, 53))) + " " + str(exponent - 53)

def read(path):
    with open(path, "rb") as file:
        return file.read().decode()

def run(source, path, decode=decode):
    module = {"__name__": "predictor"}
    exec(source, module)
    with open(path, "rb") as file:
        job = json.loads(file.readline())
        names = job["names"]
        readings = [decode(item) for item in job["readings"]]
        labels = [decode(item) for item in job["labels"]]
        array = job["windows"] or "FEATURES" in module
        row = [None] * len(names) if array else {}
        predict = module.get("predict_window" if job["windows"] else "predict")
        probabilities = module.get("probabilities")
        stream = None
        for count, line in enumerate(file):
            changes = json.loads(line)
            for at in range(1, len(changes), 2):
                key = changes[at] if array else names[changes[at]]
                if changes[at + 1] >= 0:
                    row[key] = readings[changes[at + 1]]
                elif count % 3 == 2 and not array:
                    row.pop(key, None)
                else:
                    row[key] = None if count % 3 else float("nan")
            if changes[0] > 1:
                stream = module["Stream"](changes[0] >> 1) if changes[0] > 3 else module["Stream"]()
            answer = stream.push(row) if stream else predict(row)
            if stream and answer is None:
                text = "${NO_ANSWER} 0 0"
            elif labels:
                text = "0 " + str(labels.index(answer) if answer in labels else -1) + " 0"
            else:
                text = encode(answer)
            if probabilities:
                shares = probabilities(row)
                text += "".join([" " + str(shares[module["LABELS"].index(label)]) for label in labels])
            print("=" + text)
`;

/** A line of JSON for the whole job, and then one for each row. With `windows`, it is for a stream's `predict_window`. */
export function jobText(model: Model, cases: readonly Case[], windows = false): string {
  const { inputs } = model.stream ?? model;
  const { readings, rows } = packRows(inputs, cases, false);
  const labels = model.labels.map((label) => (typeof label === "number" ? partsOf(label) : label));
  const job = JSON.stringify({ names: inputs.map(({ name }) => name), labels, readings, windows });
  return [job, ...rows.map((row) => `[${row}]`)].join("\n");
}

/** The module's own names say whether it takes a list and gives probabilities. A missing value is NaN, None or no key. */
export function pythonRunner(model: Model, text: string, windows = false): Runner {
  return {
    engines: Object.keys(INTERPRETERS),
    async load(folder, cases) {
      const main = `${DRIVER}\nrun(read("predictor.py"), "job")\n`;
      await folder.write({ "main.py": main, "predictor.py": text, job: jobText(model, cases, windows) });
      return async (engine) => {
        const [program, ...words] = INTERPRETERS[engine](text.length + 10 * cases.length);
        const output = await folder.run(program, [...words, "main.py"]);
        return output === undefined ? undefined : readAnswers(output, model, cases.length);
      };
    },
  };
}
