// The types and constants that a module offers its caller. They depend on the model's inputs and labels, and never on its trees.

import type { Label } from "../../model/model.ts";
import { type Code, code, indent, join, lines, wrap } from "../code.ts";
import { nameGiver } from "../identifiers.ts";
import type { Signature, TypedInput } from "../program/program.ts";
import { narrowest, type Scalar, TYPES } from "../program/scalars.ts";
import { camelGiver, constantName, snakeNames } from "./names.ts";
import { braced, literal, stringLiteral, typeName } from "./syntax.ts";

export interface Field extends TypedInput {
  readonly name: Code;
  /** With array input, the constant that gives its place. */
  readonly place?: Code;
  readonly sentinelName?: Code;
  /** For a category, its enum, and a variant for each code: the input's categories, then unknown, then missing. */
  readonly enumName?: Code;
  readonly members?: readonly Code[];
}

export interface Api {
  readonly array: boolean;
  readonly inputType: Code;
  readonly fields: readonly Field[];
  /** Each label, and the expression for it. */
  readonly labels: readonly { readonly label: Label; readonly name: Code }[];
  /** Absent when the labels are text, and so an enum. */
  readonly labelType?: Scalar;
}

function labelTypeOf(labels: readonly Label[]): Scalar | undefined {
  if (typeof labels[0] === "boolean") return TYPES.bool;
  return typeof labels[0] === "number" ? narrowest([...labels.map(Number), -0x80000000]) : undefined;
}

export function describeApi({ array, inputs }: Signature, modelLabels: readonly Label[]): Api {
  const [giveConstant, giveType, giveLabel] = [nameGiver(), camelGiver("Column"), camelGiver("Label")];
  const names = snakeNames(inputs.map(({ input }) => input.name));
  const fields = inputs.map((typed, index): Field => {
    const { input, sentinel } = typed;
    const name = names[index];
    const place = array ? giveConstant(constantName(code`index_${name}`)) : undefined;
    if (input.kind !== "category") {
      const sentinelName = sentinel === undefined ? undefined : giveConstant(constantName(code`${name}_missing`));
      return { ...typed, name, place, sentinelName };
    }
    const others = [code`Unknown`, code`Missing`];
    const members = [...input.categories.map(camelGiver("Value", others)), ...others];
    return { ...typed, name, place, enumName: giveType(`${name} category`), members };
  });
  const labelType = labelTypeOf(modelLabels);
  const labels = modelLabels.map((label) => ({
    label,
    name: labelType ? literal(Number(label), labelType) : code`Label::${giveLabel(String(label))}`,
  }));
  return { array, inputType: code`Input`, fields, labels, labelType };
}

/** A field's value, where `input` is the reference that `predict` takes. */
export function access({ name, place }: Field): Code {
  return place ? code`input[${place}]` : code`input.${name}`;
}

/** A value that means missing, by its name if it has one. */
export function missingCode({ type, sentinel, sentinelName }: Field, value: number): Code {
  return (value === sentinel && sentinelName) || literal(value, type);
}

/** Says what a name stands for, unless the name shows that already. */
function origin(name: Code, text: string | undefined): Code | undefined {
  if (text === undefined || (/^\w+$/.test(text) && name.toLowerCase() === text.toLowerCase())) return undefined;
  return code` // ${stringLiteral(text)}`;
}

function enumeration(name: Code, variants: readonly Code[], texts: readonly string[]): Code {
  const body = variants.map((variant, at) => code`${variant},${origin(variant, texts[at])}`);
  return lines(["#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]", braced(code`pub enum ${name}`, body)]);
}

function labelDeclarations({ labels, labelType }: Api): Code[] {
  if (labels.length === 0) return [];
  const names = labels.map(({ name }) => name);
  const rows = wrap(names, ",");
  const items = rows.length > 1 ? code`\n${indent(lines(rows), 4)},\n` : rows[0];
  const all = code`/// Every label, in the model's order.\npub const LABELS: [Label; ${labels.length}] = [${items}];`;
  if (labelType) return [code`pub type Label = ${typeName(labelType)};`, all];
  const texts = labels.map(({ label }) => String(label));
  const variants = names.map((name) => name.slice("Label::".length) as Code);
  const arms = variants.map((variant, at) => code`Self::${variant} => ${stringLiteral(texts[at])},`);
  const named = braced(code`pub const fn name(self) -> &'static str`, [braced(code`match self`, arms)]);
  return [
    enumeration(code`Label`, variants, texts),
    braced(code`impl Label`, [code`/// The label as the table spelled it.`, named]),
    all,
  ];
}

function codeReader(enumName: Code, members: readonly Code[], type: Scalar): Code {
  const name = typeName(type);
  const arms = members.map((member, at) => at !== members.length - 2 && code`${at} => Self::${member},`);
  const match = type.range
    ? braced(code`match code`, [...arms, code`_ => Self::Unknown,`])
    : braced(code`match code as u32`, [
        code`_ if code.is_nan() => Self::Missing,`,
        code`whole if whole as ${name} != code => Self::Unknown,`,
        ...arms,
        code`_ => Self::Unknown,`,
      ]);
  return braced(code`impl ${enumName}`, [
    code`/// The category as an item of an \`Input\`.`,
    braced(code`pub const fn code(self) -> ${name}`, [code`self as ${!type.range && "u32 as "}${name}`]),
    code`\n${braced(code`fn from_code(code: ${name}) -> Self`, [match])}`,
  ]);
}

function codeDeclarations({ input, place, enumName, members, sentinel, sentinelName, type }: Field): Code[] {
  if (sentinel !== undefined) return [code`pub const ${sentinelName}: ${typeName(type)} = ${literal(sentinel, type)};`];
  if (!enumName || !members || input.kind !== "category") return [];
  return [enumeration(enumName, members, input.categories), ...(place ? [codeReader(enumName, members, type)] : [])];
}

/** The struct of an `api` that takes no array. */
export function structDeclaration({ inputType, fields }: Api, visibility: "pub " | ""): Code {
  const members = fields.flatMap(({ input, name, type, enumName, sentinelName }) => [
    input.kind === "boolean" && sentinelName && code`/// 0, 1 or \`${sentinelName}\`.`,
    input.kind === "timestamp" && code`/// Seconds from 1970, as \`seconds\` gives them.`,
    code`${visibility}${name}: ${enumName ?? typeName(type)},${origin(name, input.name)}`,
  ]);
  return lines([
    visibility !== "" && "#[derive(Clone, Copy, Debug)]",
    braced(code`${visibility}struct ${inputType}`, members),
  ]);
}

function inputDeclarations(api: Api): Code[] {
  const { array, fields } = api;
  const note = code`/// One reading.${fields.some(({ type }) => !type.range) && " A missing float is NaN."}`;
  if (!array) return [lines([note, structDeclaration(api, "pub ")])];
  const places = fields.map(
    ({ place, name, input }, at) => code`pub const ${place}: usize = ${at};${origin(name, input.name)}`,
  );
  const alias = code`pub type Input = [${typeName(fields[0]?.type ?? TYPES.f32)}; ${fields.length}];`;
  return [join([lines([note, alias]), places.length > 0 && lines(places)], "\n\n")];
}

const SECONDS = code`/// A date and a time of day as a timestamp. January is 1.
pub const fn seconds(year: u16, month: u8, day: u8, hour: u8, minute: u8, second: u8) -> i64 {
    let years = year as i64 - (month <= 2) as i64;
    let in_year = (153 * ((month as i64 + 9) % 12) + 2) / 5 + day as i64;
    let days = 365 * years + years / 4 - years / 100 + years / 400 + in_year - 719_469;
    ((days * 24 + hour as i64) * 60 + minute as i64) * 60 + second as i64
}`;

/** A paragraph for each declaration. */
export function declarations(api: Api): Code[] {
  const times = api.fields.some(({ input }) => input.kind === "timestamp") ? [SECONDS] : [];
  return [...labelDeclarations(api), ...api.fields.flatMap(codeDeclarations), ...inputDeclarations(api), ...times];
}
