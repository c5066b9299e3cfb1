// The types and constants that a caller of a header, or of a firmware reader, uses.

import { block, type Code, code, lines } from "../code.ts";
import { TYPES } from "../program/scalars.ts";
import type { Api, Field } from "./api.ts";
import { secondsFunction } from "./formula-helpers.ts";
import { constantName } from "./names.ts";
import { literal, mention, stringLiteral, typeName } from "./syntax.ts";

/** Says what a name stands for, unless the name shows that already. */
function origin(name: Code, text: string | undefined): Code | undefined {
  if (text === undefined || (/^\w+$/.test(text) && name.toLowerCase().endsWith(text.toLowerCase()))) return undefined;
  return code` /* ${mention(text)} */`;
}

function enumeration(members: readonly { name: Code; value: number; text?: string }[], type?: Code): Code {
  const body = members.map(
    ({ name, value, text }, at) => code`${name} = ${value}${at < members.length - 1 && ","}${origin(name, text)}`,
  );
  return type ? code`${block("typedef enum", body)} ${type};` : code`${block("enum", body)};`;
}

function labelDeclarations({ prefix, labels, labelType }: Api): Code[] {
  if (labels.length === 0) return [];
  const type = code`${prefix}_label`;
  const members = labels.map((each) => ({ ...each, text: typeof each.label === "string" ? each.label : undefined }));
  const cases = labels.map(({ name, label }) => code`case ${name}: return ${stringLiteral(String(label))};`);
  const booleans = labelType === TYPES.bool;
  const constants = labels.map(({ name, value }) => code`#define ${name} ((${type})${literal(value, labelType)})`);
  return [
    labelType === TYPES.int
      ? enumeration(members, type)
      : lines([
          !booleans && "/* These labels are too large for an enum where int has 16 bits. */",
          code`typedef ${typeName(labelType)} ${type};`,
          ...constants,
        ]),
    code`#define ${constantName(prefix, "label count")} ${labels.length}`,
    block(
      code`static inline const char *${type}_name(${type} label)`,
      booleans ? [code`return label ? "true" : "false";`] : [block("switch (label)", cases), code`return "";`],
    ),
  ];
}

function codeDeclarations(prefix: Code, { input, name, members, sentinel, sentinelName, type }: Field): Code[] {
  if (sentinel !== undefined) return [code`#define ${sentinelName} (${literal(sentinel, type)})`];
  if (!members || input.kind !== "category") return [];
  const codes = members.map((member, value) => ({ name: member, value, text: input.categories[value] }));
  return [enumeration(codes, code`${prefix}_${name}_category`)];
}

function inputDeclaration({ prefix, array, fields, inputType }: Api): Code {
  const floats = fields.some(({ type }) => !type.range) && " A missing float is NaN.";
  if (array) {
    const places = fields.map(({ place, input }, value) => ({ name: place as Code, value, text: input.name }));
    return lines([
      code`/* One reading is an array of ${inputType}, in this order.${floats} */`,
      enumeration([...places, { name: constantName(prefix, "feature count"), value: fields.length }]),
    ]);
  }
  const members = fields.map(({ input, name, type, members: codes, sentinelName }) => {
    const nullable = input.kind === "boolean" && sentinelName && code` /* 0, 1 or ${sentinelName} */`;
    const time = input.kind === "timestamp" && code` /* seconds from 1970, as ${prefix}_seconds gives them */`;
    const note = codes ? code` /* a ${prefix}_${name}_category */` : nullable || time;
    return code`${typeName(type)} ${name};${origin(name, input.name)}${note}`;
  });
  return lines([
    code`/* One reading.${floats} */`,
    code`${block("typedef struct", members.length > 0 ? members : [code`char unused;`])} ${inputType};`,
  ]);
}

/** A paragraph for each declaration. */
export function declarations(api: Api): Code[] {
  const codes = api.fields.flatMap((field) => codeDeclarations(api.prefix, field));
  const times = api.fields.some(({ input }) => input.kind === "timestamp") ? [secondsFunction(api.prefix)] : [];
  return [...labelDeclarations(api), ...codes, inputDeclaration(api), ...times];
}
