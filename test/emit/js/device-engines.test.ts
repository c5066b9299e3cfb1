// Espruino and DeviceScript are not installed, so their departures from JavaScript are modelled here, and run in Node.

import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { numberLiteral } from "../../../src/emit/js/literals.ts";
import { predictProbabilities, predictRow } from "../../../src/model/evaluate.ts";
import { readModule } from "../../../src/read-back/read-module.ts";
import { probeRows } from "../../../src/verify/probes.ts";
import { atMost, leaf, MODEL_KINDS, modelOf, numberFeature, randomModel, seeded } from "../../support/models.ts";
import { emit, variants } from "./support.ts";

/** Espruino reads an integer into 64 bits, and any other numeral by `stringToFloatWithRadix` in its src/jsutils.c. */
function readByEspruino(numeral) {
  if (/^(0x.*|\d+)$/.test(numeral)) return Number(BigInt.asIntN(64, BigInt(numeral)));
  const [, whole, fraction, exponent = 0] = /^(\d*)\.?(\d*)(?:e(.*))?$/.exec(numeral);
  let value = [...whole].reduce((sum, digit) => sum * 10 + Number(digit), 0);
  for (let at = 0, unit = 0.1; at < fraction.length; at++, unit /= 10) value += unit * fraction[at];
  for (let left = Number(exponent); left !== 0; left -= Math.sign(left)) value = left > 0 ? value * 10 : value / 10;
  return value;
}

const NUMERAL = /"(?:\\.|[^"\\\n])*"|(?<![\w$])(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)/g;

const asEspruinoReads = (source) => source.replace(NUMERAL, (all, numeral) => (numeral ? readByEspruino(all) : all));

function exportsOf(source, prelude = "") {
  const module = { exports: {} };
  return runInNewContext(`${prelude}\n${source}\nmodule.exports`, { module, exports: module.exports });
}

/** The first probe of a model of numbers on which `predict` or `probabilities` departs from it. */
function firstWrongRow(model, { predict, probabilities }) {
  const close = (got, wanted) => got === wanted || Math.abs(got - wanted) <= 1e-6 * Math.max(1, Math.abs(wanted));
  return [...probeRows(model)].find((row) => {
    const [got, wanted] = [predict([...row]), predictRow(model, row)];
    if (model.task === "regression") return model.ensemble?.link === "identity" ? got !== wanted : !close(got, wanted);
    const shares = predictProbabilities(model, row);
    return got !== model.labels[wanted] || !probabilities([...row]).every((share, at) => close(share, shares[at]));
  });
}

function modelsOf(kind) {
  return ["fixed", "f32", "f64"].flatMap((arithmetic, seed) => {
    const model = randomModel(seed, { kind, arithmetic, trees: 2, categories: false });
    return [model, ...variants(model)];
  });
}

const CALLING = { input: "array", probabilities: true };

describe("Espruino", () => {
  const hundredths = Array.from({ length: 20_000 }, (_, at) => (at - 10_000) / 100);

  test("is modelled as 2v29 behaves: 2.31 is too low, and about a quarter of two-decimal numerals are misread", () => {
    expect(readByEspruino("2.31")).toBeLessThan(2.31);
    const misread = hundredths.filter((x) => readByEspruino(String(Math.abs(x))) !== Math.abs(x));
    expect(misread.length / hundredths.length).toSatisfy((share) => share > 0.2 && share < 0.3);
  });

  test.for(["es5", "es5-size"])("reads every number of %s exactly", (dialect) => {
    const random = seeded(2);
    const any = Array.from({ length: 20_000 }, (_, at) => {
      const exponent = Math.round((random() - 0.5) * (at % 5 === 0 ? 600 : 40));
      return Number(`${(random() - 0.5).toFixed(1 + (at % 17))}e${exponent}`);
    });
    const numbers = [...hundredths, ...any, ...any.map(Math.fround), Number.MIN_VALUE, Number.MAX_VALUE, 2 ** 63];
    const list = `[${numbers.map((x) => numberLiteral(x, dialect))}]`;
    for (const source of [list, asEspruinoReads(list)]) {
      const read = new Function(`return ${source}`)();
      expect(numbers.filter((x, at) => read[at] !== x)).toEqual([]);
    }
  });

  test.for(MODEL_KINDS)("answers as a random %s does", (kind) => {
    for (const model of modelsOf(kind)) {
      for (const optimize of ["speed", "size"]) {
        const { code } = emit("es5", model, { ...CALLING, optimize });
        expect(firstWrongRow(model, exportsOf(asEspruinoReads(code)))).toBeUndefined();
      }
    }
  });

  test("gets a quotient for a threshold that it would misread, which reads back", () => {
    const { code } = emit("es5", modelOf([numberFeature("v")], ["lo", "hi"], [atMost(0, 2.31, leaf(0), leaf(1))]));
    expect(code).toContain("v <= (231 / 100)");
    expect(exportsOf(asEspruinoReads(code)).predict({ v: 2.31 })).toBe("lo");
    expect(readModule(code, "m.es5.js").trees[0].nodes[0].test.threshold).toBe(2.31);
  });
});

const DEVICESCRIPT = `{
  const { max } = Math, { reduce } = Array.prototype;
  Math.max = (a, b) => max(a, b);
  Array.prototype.reduce = function (step, initial) { return reduce.call(this, step, initial); };
}`;

test.for(MODEL_KINDS)("a random %s is right with DeviceScript's Math.max of two, and its reduce", (kind) => {
  for (const model of modelsOf(kind)) {
    expect(firstWrongRow(model, exportsOf(emit("cjs", model, CALLING).code, DEVICESCRIPT))).toBeUndefined();
  }
});
