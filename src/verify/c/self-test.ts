import type { Input } from "../../emit/c/api.ts";
import { withMacros } from "../../emit/c/support.ts";
import { block, lines, literal } from "../../emit/c/syntax.ts";
import { BANNER } from "../../emit/target.ts";
import { predictRow } from "../../model/evaluate.ts";
import type { Row } from "../../model/model.ts";
import { storedValue } from "./driver.ts";
import type { Header } from "./header.ts";

function constant(input: Input, reading: number): string {
  const value = storedValue(input, reading);
  if (input.members) return input.members[value];
  if (Number.isNaN(value)) return "NAN";
  if (!Number.isFinite(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  return Object.is(value, -0) && !input.type.range ? `-${literal(0, input.type)}` : literal(value, input.type);
}

/** A header that holds `rows` and the model's answers in flash, and checks the predictor against them on a device. */
export function selfTest({ api, model, real }: Header, rows: readonly Row[]): string {
  const { prefix, inputType, inputs, labels } = api;
  const vector = `${prefix}_vector`;
  const vectors = rows.map((row) => {
    const answer = predictRow(model, row);
    const readings = inputs.map((input, feature) => constant(input, row[feature])).join(", ") || "0";
    const value = real && (Number.isFinite(answer) ? literal(answer, real) : "INFINITY");
    return `{{${readings}}, ${value ?? labels[answer].name}},`;
  });
  const answer = `${prefix}_predict(${api.array ? "" : "&"}vector.input)`;
  // A link is exact only to rounding, and so is a double's arithmetic where it has 32 bits.
  const check =
    real && model.ensemble
      ? [
          `const ${real.name} answer = ${answer};`,
          `const ${real.name} error = answer - vector.answer;`,
          `const ${real.name} allowed = vector.answer * (sizeof error < 8 ? 1e-6f : 1e-12f);`,
          "if (answer != vector.answer && !(error * error <= allowed * allowed)) return row + 1;",
        ]
      : [`if (${answer} != vector.answer) return row + 1;`];
  const code = [
    block(
      "typedef struct",
      [
        `${inputType} input${api.array ? `[${inputs.length || 1}]` : ""};`,
        `${real?.name ?? `${prefix}_label`} answer;`,
      ],
      ` ${vector};`,
    ),
    block(`static const ${vector} ${vector}s[] ESPALIER_FLASH =`, vectors, ";"),
    lines([
      "/* Returns 0 if every answer is right, or else the first wrong row, counted from 1. */",
      block(`static inline uint32_t ${prefix}_self_test(void)`, [
        block(`for (uint32_t row = 0; row < ${rows.length}; row++)`, [
          `const ${vector} vector = ESPALIER_COPY(${vector}, ${vector}s[row]);`,
          ...check,
        ]),
        "return 0;",
      ]),
    ]),
  ];
  const guard = `ESPALIER_${prefix}_VECTORS_H`;
  return [
    `/* ${BANNER} */\n/* Include it after the header that defines ${prefix}_predict. */`,
    `#ifndef ${guard}\n#define ${guard}`,
    "#include <math.h> /* only for NAN and INFINITY */",
    ...withMacros(code.join("\n\n")),
    "#endif\n",
  ].join("\n\n");
}
