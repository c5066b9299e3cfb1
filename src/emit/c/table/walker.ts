// A packed table as C: its arrays, and the one loop that walks any of its trees.

import { linearLeaves } from "../../../model/tree.ts";
import { block, type Code, code, lines } from "../../code.ts";
import type { Totals } from "../../program/program.ts";
import { TYPES, unsignedUpTo } from "../../program/scalars.ts";
import type { Field } from "../api.ts";
import { floatName, holdsMissing } from "../conditions.ts";
import { literal, typeName } from "../syntax.ts";
import { addTo, addVote } from "../totals.ts";
import type { Layout, Unit } from "../unit.ts";
import { type ArrayName, arrayBytes, readsTests, type Table } from "./pack.ts";
import { type PackedTerms, totalFunction } from "./terms.ts";

/** AVR's compiler allows no larger array. */
const MOST_AVR_ARRAY_BYTES = 0x7fff;

export interface Walk {
  readonly unit: Unit;
  readonly table: Table;
  /** A type for any index into the table. */
  readonly index: Code;
  /** The address of the input at `slot`. */
  readonly fieldAddress: Code;
  item(array: ArrayName, at: Code): Code;
}

const AT = code`at`;

function arrays({ unit: { api, macros }, table }: Walk): Code[] {
  const offsets = table.slots.map(({ name, place }) =>
    place ? code`${place} * sizeof(${api.inputType})` : code`offsetof(${api.inputType}, ${name})`,
  );
  const tooLarge = Object.values(table.arrays).some((array) => arrayBytes({ array }) > MOST_AVR_ARRAY_BYTES);
  const refusal = code`#ifdef __AVR__\n#error "This model has an array over the 32 KB that AVR allows. Train with --max-bytes."\n#endif`;
  const filled = (Object.keys(table.arrays) as ArrayName[]).flatMap((name) => {
    const { type, items } = table.arrays[name] ?? {};
    if (!type || !items || (name === "tests" && !readsTests(table))) return [];
    const literals = items.map((item) => literal(item, type));
    return macros.flashArray(code`${api.prefix}_${name}`, type, literals);
  });
  return [
    ...(tooLarge ? [refusal] : []),
    ...filled,
    ...(table.offsets ? [macros.flashArray(code`${api.prefix}_offsets`, table.offsets, offsets)] : []),
  ];
}

/** Statements that return whether `field`, an input like this one, goes left. */
function groupTest({ unit, table, item }: Walk, field: Field): Code[] {
  const { type, members } = field;
  const x = code`(const ${typeName(type)} *)field`;
  const missingLeft = code`(test & ${table.missingBit}u) != 0`;
  const threshold = (as: Code): Code =>
    code`${as !== typeName(table.arrays.thresholds.type) && code`(${as})`}${item("thresholds", AT)}`;
  if (members) {
    const unsigned = type.bytes > 2 ? "unsigned long" : "unsigned";
    const value = type.range ? code`*${x}` : code`${unit.helper(`${floatName(type)}_to_code`)}(${x}, (long)missing)`;
    return [
      code`const unsigned missing = ${item("limits", code`slot`)};`,
      code`${unsigned} code = (${unsigned})${value};`,
      code`if (code > missing) code = missing - 1;`,
      code`const size_t set = ${threshold(code`size_t`)};`,
      code`return (${item("sets", code`set + code / 8`)} >> (code % 8)) & 1;`,
    ];
  }
  const lvalue = { value: code`*${x}`, address: x };
  const missing = field.missing.map(
    (value) => code`if (${holdsMissing(unit, field, value, lvalue)}) return ${missingLeft};`,
  );
  if (type.range) return [...missing, code`return *${x} <= ${threshold(code`${typeName(type)}`)};`];
  const key = unit.helper(`${floatName(type)}_key`);
  return [...missing, code`return ${key}(${x}, ${missingLeft}) <= ${threshold(code`int${8 * type.bytes}_t`)};`];
}

/** Statements that return whether a sum goes left. */
function sumTest({ unit: { api }, table, item }: Walk, { startBits }: PackedTerms): Code[] {
  const { type } = table.arrays.thresholds;
  return [
    code`const ${typeName(type.bytes < 4 ? TYPES.i32 : type)} sum = ${item("thresholds", AT)}; /* its limit, then its first term */`,
    code`return ${api.prefix}_total(input, (size_t)(sum & ${2 ** startBits - 1})) <= (int32_t)(sum >> ${startBits});`,
  ];
}

function goesLeft(walk: Walk): Code {
  const { unit, table, index, item, fieldAddress } = walk;
  const { api, macros } = unit;
  const { groups, terms, tested } = table;
  const word = typeName(table.arrays.tests.type);
  const masked = table.missingBit > 0 || table.codeShift !== undefined;
  const head = code`${macros.use("ESPALIER_INLINE")} int ${api.prefix}_goes_left(const ${api.inputType} *input, ${index} at)`;
  const sum = terms && tested.sums && sumTest(walk, terms);
  if (sum && !tested.columns) return block(head, sum);
  return block(head, [
    code`const ${word} test = ${item("tests", AT)};`,
    code`const ${word} slot = test${masked && code` & ${table.slotMask}u`};`,
    sum && block(code`if (slot == ${table.slots.length})`, sum),
    code`const void *field = ${fieldAddress};`,
    ...groups.map(({ field, end }) =>
      end < table.slots.length
        ? block(code`if (slot < ${end})`, groupTest(walk, field))
        : lines(groupTest(walk, field)),
    ),
  ]);
}

function findLeaf({ unit: { api, macros, program }, table, index, item }: Walk): Code {
  const { prefix, inputType } = api;
  const { codeShift } = table;
  const leaf = code`leaf`;
  const packed = codeShift !== undefined && code`(${index})(${item("tests", leaf)} >> ${codeShift})`;
  // A call for each tree costs less flash than a copy for each caller.
  const linkage = macros.use(
    program.probabilities && program.body.kind === "tree" ? "ESPALIER_APART" : "ESPALIER_INLINE",
  );
  const test = code`const int goes_left = ${prefix}_goes_left(input, ${table.arrays.splits ? item("splits", AT) : AT});`;
  const size = code`const ${index} size = ${item("sizes", AT)};`;
  // Each order is the one that takes less flash on Cortex-M.
  const [first, second] = table.tested.sums ? [size, test] : [test, size];
  return code`/* A tree is a head and then its splits, in pre-order; its leaves belong to the same entries.
   A head's size counts the tree's splits, and a split's size those on its left. */
${linkage} ${index} ${prefix}_walk(const ${inputType} *input, ${index} at) {
  ${index} leaf = at;
  ${index} last = (${index})(at + ${item("sizes", AT)});
  while (leaf != last) {
    at++;
    ${first}
    ${second}
    if (goes_left) {
      last = (${index})(leaf + size);
    } else {
      at = (${index})(at + size);
      leaf = (${index})(leaf + size + 1);
    }
  }
  return ${packed || (table.arrays.codes ? item("codes", leaf) : leaf)};
}`;
}

function eachProbability({ unit: { api }, item, index }: Walk, head: Code, use: (probability: Code) => Code): Code {
  const count = api.labels.length;
  return lines([
    code`const ${index} first = (${index})(${api.prefix}_walk(input, ${head}) * ${count});`,
    block(code`for (unsigned label = 0; label < ${count}; label++)`, [use(item("shares", code`first + label`))]),
  ]);
}

function linearTree({ unit: { api, helper, program }, item }: Walk): Code {
  const [intercept, low, high] = [code`3 * leaf`, code`3 * leaf + 1`, code`3 * leaf + 2`].map((at) =>
    item("values", at),
  );
  return lines([
    code`const size_t leaf = ${api.prefix}_walk(input, 0);`,
    code`const int32_t total = ${api.prefix}_total(input, ${item("starts", code`leaf`)});`,
    code`const int32_t units = ${helper("linear")}(${intercept}, total, ${low}, ${high});`,
    code`return ${helper("to_float")}(units, ${linearLeaves(program.model)[0].shift});`,
  ]);
}

function singleTree(walk: Walk): Omit<Layout, "definitions"> {
  const { unit, table, item } = walk;
  if (table.arrays.starts) return { body: linearTree(walk) };
  const leaf = code`${unit.api.prefix}_walk(input, 0)`;
  const value = table.arrays.values ? item("values", leaf) : leaf;
  const body = code`return ${unit.api.labels.length > 0 ? code`${unit.helper("label_at")}((unsigned)${value})` : value};`;
  if (!unit.program.probabilities) return { body };
  const probabilities = lines([
    "volatile float *out = probabilities; /* or the loop becomes a call of memcpy */",
    eachProbability(walk, code`0`, (probability) => code`out[label] = ${probability};`),
  ]);
  return { body, probabilities };
}

function ensembleTrees(walk: Walk, totals: Totals): Omit<Layout, "definitions"> {
  const { unit, table, index, item } = walk;
  const head = code`head`;
  const leaf = code`${unit.api.prefix}_walk(input, head)`;
  const several = totals.base.length > 1;
  const step = {
    shares: () => eachProbability(walk, head, (probability) => addTo(totals, code`label`, probability)),
    vote: () => lines([code`const ${index} vote = ${leaf};`, addVote(totals)]),
    sum: () =>
      lines([
        code`const ${index} code = ${leaf};`,
        several && code`const size_t output = (size_t)${item(table.arrays.splits ? "splits" : "thresholds", head)};`,
        addTo(totals, several ? code`output` : 0, item("values", code`code`)),
      ]),
  }[unit.program.model.ensemble?.combine ?? "sum"];
  const entries = table.arrays.sizes.items.length;
  const loop = code`for (${index} head = 0; head < ${entries}; head = (${index})(head + ${item("sizes", head)} + 1))`;
  return { body: block(loop, [step()]) };
}

export function layOutTable(unit: Unit, table: Table): Layout {
  const { api, macros, program } = unit;
  const { prefix, array, inputType } = api;
  const { sizes, shares } = table.arrays;
  const offset = table.offsets
    ? macros.flashRead(code`${prefix}_offsets`, code`slot`, table.offsets)
    : code`slot * sizeof(${typeName(table.groups[0].field.type)})`;
  const walk: Walk = {
    fieldAddress: code`(const char *)input + ${offset}`,
    unit,
    table,
    index: code`uint_fast${8 * unsignedUpTo(Math.max(sizes.items.length, shares?.items.length ?? 0)).bytes}_t`,
    item: (name, at) => macros.flashRead(code`${prefix}_${name}`, at, table.arrays[name]?.type ?? TYPES.u8),
  };
  const unpadded = code`sizeof(${inputType}) == ${table.slots.length} * sizeof(${typeName(table.slots[0].type)})`;
  const check =
    array || table.offsets ? [] : [code`typedef char ${prefix}_input_has_no_padding[${unpadded} ? 1 : -1];`];
  return {
    definitions: [
      ...arrays(walk),
      ...check,
      ...(table.terms ? [totalFunction(walk, table.terms)] : []),
      goesLeft(walk),
      findLeaf(walk),
    ],
    ...(program.body.kind === "ensemble" ? ensembleTrees(walk, program.body.totals) : singleTree(walk)),
  };
}
