// A C header of test vectors, with which a device checks its own predictor.

import { Macros } from "../../emit/c/macros.ts";
import { literal, typeName } from "../../emit/c/syntax.ts";
import { block, type Code, code, join, lines } from "../../emit/code.ts";
import { BANNER } from "../../emit/target.ts";
import { predictRow } from "../../model/evaluate.ts";
import { featureFunction } from "../../model/features.ts";
import type { Row } from "../../model/model.ts";
import { storedValue } from "../wire.ts";
import type { Header, HeaderField } from "./header.ts";

function constant(field: HeaderField, reading: number): Code {
  const value = storedValue(field, reading);
  if (field.members) return field.members[value];
  if (Number.isNaN(value)) return code`NAN`;
  if (!Number.isFinite(value)) return code`${value < 0 && "-"}INFINITY`;
  return code`${Object.is(value, -0) && !field.type.range && "-"}${literal(value, field.type)}`;
}

function comparison({ api, model, real }: Header): Code[] {
  const answer = code`${api.prefix}_predict(${!api.array && "&"}vector.input)`;
  if (!real || !model.ensemble) return [code`if (${answer} != vector.answer) return row + 1;`];
  // A link is exact only to rounding, and so is a double's arithmetic where it has 32 bits.
  return [
    code`const ${typeName(real)} answer = ${answer};`,
    code`const ${typeName(real)} error = answer - vector.answer;`,
    code`const ${typeName(real)} allowed = vector.answer * (sizeof error < 8 ? 1e-6f : 1e-12f);`,
    code`if (answer != vector.answer && !(error * error <= allowed * allowed)) return row + 1;`,
  ];
}

/** A header that holds `rows` and the model's predictions in flash. */
export function selfTest(header: Header, rows: readonly Row[]): Code {
  const { api, model, real } = header;
  const { prefix, inputType, fields, labels } = api;
  const macros = new Macros();
  const vector = code`${prefix}_vector`;
  const featuresOf = featureFunction(model);
  const vectors = rows.map((row) => {
    const prediction = predictRow(model, featuresOf(row));
    const readings =
      join(
        fields.map((field, index) => constant(field, row[index])),
        ", ",
      ) || 0;
    const value = real && (Number.isFinite(prediction) ? literal(prediction, real) : "INFINITY");
    return code`{{${readings}}, ${value ?? labels[prediction].name}},`;
  });
  const members = [
    code`${inputType} input${api.array && code`[${fields.length || 1}]`};`,
    code`${real ? typeName(real) : code`${prefix}_label`} answer;`,
  ];
  const paragraphs = [
    code`${block("typedef struct", members)} ${vector};`,
    code`${block(code`static const ${vector} ${vector}s[] ${macros.use("ESPALIER_FLASH")} =`, vectors)};`,
    lines([
      "/* Returns 0 if every answer is right, or else the first wrong row, counted from 1. */",
      block(code`static inline uint32_t ${prefix}_self_test(void)`, [
        block(code`for (uint32_t row = 0; row < ${rows.length}; row++)`, [
          code`const ${vector} vector = ${macros.flashCopy(code`${vector}s`, code`row`, vector)};`,
          ...comparison(header),
        ]),
        "return 0;",
      ]),
    ]),
  ];
  const guard = code`ESPALIER_${prefix}_VECTORS_H`;
  return join(
    [
      code`/* ${BANNER} */\n/* Include it after the header that defines ${prefix}_predict. */`,
      code`#ifndef ${guard}\n#define ${guard}`,
      "#include <math.h> /* only for NAN and INFINITY */",
      ...macros.around(paragraphs),
      "#endif\n",
    ],
    "\n\n",
  );
}
