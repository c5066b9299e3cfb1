import type { Api, Input } from "./api.ts";
import { constantName } from "./names.ts";
import { block, lines, literal, mention, stringLiteral } from "./syntax.ts";
import { INT } from "./types.ts";

/** Says what a name stands for, unless it shows that already. */
function origin(name: string, text: string): string {
  return /^\w+$/.test(text) && name.toLowerCase().endsWith(text.toLowerCase()) ? "" : ` /* ${mention(text)} */`;
}

function enumeration(members: readonly { name: string; value: number; text?: string }[], type?: string): string {
  const body = members.map(({ name, value, text }, at) => {
    return `${name} = ${value}${at < members.length - 1 ? "," : ""}${text === undefined ? "" : origin(name, text)}`;
  });
  return type ? block("typedef enum", body, ` ${type};`) : block("enum", body, ";");
}

function labelDeclarations({ prefix, labels, labelType }: Api): string[] {
  if (labels.length === 0) return [];
  const type = `${prefix}_label`;
  const members = labels.map((each) => ({ ...each, text: typeof each.label === "string" ? each.label : undefined }));
  const cases = labels.map(({ name, label }) => `case ${name}: return ${stringLiteral(String(label))};`);
  return [
    labelType === INT
      ? enumeration(members, type)
      : lines([
          "/* These labels are too large for an enum where int has 16 bits. */",
          `typedef ${labelType.name} ${type};`,
          ...labels.map(({ name, value }) => `#define ${name} ((${type})${literal(value, labelType)})`),
        ]),
    `#define ${constantName(prefix, "label count")} ${labels.length}`,
    block(`static inline const char *${type}_name(${type} label)`, [block("switch (label)", cases), 'return "";']),
  ];
}

function codeDeclarations(prefix: string, { feature, field, members, sentinel, type }: Input): string[] {
  if (sentinel) return [`#define ${sentinel.name} (${literal(sentinel.value, type)})`];
  if (!members || feature.kind !== "category") return [];
  const codes = members.map((name, value) => ({ name, value, text: feature.categories[value] }));
  return [enumeration(codes, `${prefix}_${field}_category`)];
}

function inputDeclaration({ prefix, array, inputs, inputType }: Api): string {
  const floats = inputs.some(({ type }) => !type.range) ? " A missing float is NaN." : "";
  if (array) {
    const places = inputs.map(({ place = "", feature }, value) => ({ name: place, value, text: feature.name }));
    return lines([
      `/* One reading is an array of ${inputType}, in this order.${floats} */`,
      enumeration([...places, { name: constantName(prefix, "feature count"), value: inputs.length }]),
    ]);
  }
  const fields = inputs.map(({ feature, field, type, members }) => {
    const note = members ? ` /* a ${prefix}_${field}_category */` : "";
    return `${type.name} ${field};${origin(field, feature.name)}${note}`;
  });
  return lines([
    `/* One reading.${floats} */`,
    block("typedef struct", fields.length > 0 ? fields : ["char unused;"], ` ${inputType};`),
  ]);
}

/** The types and constants that a caller uses, a paragraph each. */
export function declarations(api: Api): string[] {
  const codes = api.inputs.flatMap((input) => codeDeclarations(api.prefix, input));
  return [...labelDeclarations(api), ...codes, inputDeclaration(api)];
}
