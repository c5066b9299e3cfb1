// A packed table as C: its arrays, and the one loop that walks any of its trees.

import type { Input } from "./api.ts";
import { addTo, type Job, type Layout } from "./job.ts";
import { block, flashArray, flashRead, lines, literal } from "./syntax.ts";
import { columnBytes, type Table } from "./table.ts";
import { TYPES, unsignedUpTo } from "./types.ts";

/** AVR's ordinary reads of flash reach no further. */
const NEAR_FLASH = 0xffff;

interface Walk {
  readonly job: Job;
  readonly table: Table;
  /** A type for any index into the table. */
  readonly index: string;
  item(column: keyof Table["columns"], at: string): string;
}

function arrays({ job: { api }, table }: Walk): string[] {
  const offsets = table.slots.map(({ field, place }) =>
    place ? `${place} * sizeof(${api.inputType})` : `offsetof(${api.inputType}, ${field})`,
  );
  return [
    ...(columnBytes(table.columns) > NEAR_FLASH
      ? [
          '#ifdef __AVR__\n#error "This model is over the 64 KB of flash that it can read on AVR. Train with --max-bytes."\n#endif',
        ]
      : []),
    ...Object.entries(table.columns).flatMap(([name, column]) =>
      column
        ? [
            flashArray(
              `${api.prefix}_${name}`,
              column.type,
              column.items.map((item) => literal(item, column.type)),
            ),
          ]
        : [],
    ),
    ...(table.offsets ? [flashArray(`${api.prefix}_offsets`, table.offsets, offsets)] : []),
  ];
}

/** Statements that return whether `field`, an input like this one, goes left. */
function groupTest({ job, table, item }: Walk, { type, members, sentinel }: Input): string[] {
  const x = `(const ${type.name} *)field`;
  const stem = `${job.api.prefix}_${type.name}`;
  const missingLeft = `(test & ${table.missingBit}u) != 0`;
  const threshold = (as: string): string =>
    (as === table.columns.thresholds.type.name ? "" : `(${as})`) + item("thresholds", "at");
  if (members) {
    const code = type.bytes > 2 ? "unsigned long" : "unsigned";
    return [
      `const unsigned missing = ${item("limits", "slot")};`,
      `${code} code = (${code})${type.range ? `*${x}` : `${stem}_to_code(${x}, (long)missing)`};`,
      "if (code > missing) code = missing - 1;",
      `const size_t set = ${threshold("size_t")};`,
      `return (${item("sets", "set + code / 8")} >> (code % 8)) & 1;`,
    ];
  }
  if (type.range) {
    const comparison = `return *${x} <= ${threshold(type.name)};`;
    return sentinel ? [`if (*${x} == ${sentinel.name}) return ${missingLeft};`, comparison] : [comparison];
  }
  const key = type === TYPES.f32 ? "int32_t" : "int64_t";
  return [`return ${stem}_key(${x}, ${missingLeft}) <= ${threshold(key)};`];
}

function goesLeft(walk: Walk): string {
  const { job, table, index, item } = walk;
  const { prefix, inputType } = job.api;
  const { groups, offsets, columns } = table;
  const offset = offsets
    ? flashRead(`${prefix}_offsets[slot]`, offsets)
    : `slot * sizeof(${groups[0].input.type.name})`;
  const word = columns.tests.type.name;
  const masked = table.missingBit || table.codeShift !== undefined;
  return block(`ESPALIER_INLINE int ${prefix}_goes_left(const ${inputType} *input, ${index} at)`, [
    `const ${word} test = ${item("tests", "at")};`,
    `const ${word} slot = ${masked ? `test & ${table.slotMask}u` : "test"};`,
    `const void *field = (const char *)input + ${offset};`,
    ...groups.map(({ input, end }) =>
      end < table.slots.length ? block(`if (slot < ${end})`, groupTest(walk, input)) : lines(groupTest(walk, input)),
    ),
  ]);
}

function findLeaf({ job, table, index, item }: Walk): string {
  const { prefix, inputType } = job.api;
  const { codeShift, columns } = table;
  const packed = codeShift !== undefined && `(${index})(${item("tests", "leaf")} >> ${codeShift})`;
  // A call for each tree costs less flash than a copy for each caller.
  const linkage = job.probabilities && !job.model.ensemble ? "ESPALIER_APART" : "ESPALIER_INLINE";
  return lines([
    "/* A tree is a head and then its splits, in pre-order; its leaves belong to the same entries.",
    "   A head's size counts the tree's splits, and a split's size those on its left. */",
    block(`${linkage} ${index} ${prefix}_walk(const ${inputType} *input, ${index} at)`, [
      `${index} leaf = at;`,
      `${index} last = (${index})(at + ${item("sizes", "at")});`,
      block("while (leaf != last)", [
        "at++;",
        `const int goes_left = ${prefix}_goes_left(input, at);`,
        `const ${index} size = ${item("sizes", "at")};`,
        `${block("if (goes_left)", [`last = (${index})(leaf + size);`])} ${block("else", [
          `at = (${index})(at + size);`,
          `leaf = (${index})(leaf + size + 1);`,
        ])}`,
      ]),
      `return ${packed || (columns.codes ? item("codes", "leaf") : "leaf")};`,
    ]),
  ]);
}

function eachShare({ job, item, index }: Walk, from: string, use: (share: string) => string): string {
  const count = job.api.labels.length;
  return lines([
    `const ${index} first = (${index})(${job.api.prefix}_walk(input, ${from}) * ${count});`,
    block(`for (unsigned label = 0; label < ${count}; label++)`, [use(item("shares", "first + label"))]),
  ]);
}

function singleTree(walk: Walk): Omit<Layout, "definitions"> {
  const { job, table, item } = walk;
  const { prefix, labels } = job.api;
  const code = `${prefix}_walk(input, 0)`;
  const value = table.columns.values ? item("values", code) : code;
  return {
    body: `return ${labels.length > 0 ? `${prefix}_label_at((unsigned)${value})` : value};`,
    shares: job.probabilities
      ? lines([
          "volatile float *out = probabilities; /* or the loop becomes a call of memcpy */",
          eachShare(walk, "0", (share) => `out[label] = ${share};`),
        ])
      : undefined,
  };
}

function ensembleTrees(walk: Walk): Omit<Layout, "definitions"> {
  const { job, table, index, item } = walk;
  const code = `${job.api.prefix}_walk(input, head)`;
  const several = job.model.ensemble?.base.length !== 1;
  const step = {
    shares: () => [eachShare(walk, "head", (share) => addTo(job, "label", share))],
    vote: () => [`const ${index} vote = ${code};`, job.total.range ? "totals[vote]++;" : addTo(job, "vote", "1")],
    sum: () => [
      `const ${index} code = ${code};`,
      several && `const size_t output = (size_t)${item("thresholds", "head")};`,
      addTo(job, several ? "output" : 0, item("values", "code")),
    ],
  }[job.model.ensemble?.combine ?? "sum"];
  const entries = table.columns.sizes.items.length;
  return {
    body: block(
      `for (${index} head = 0; head < ${entries}; head = (${index})(head + ${item("sizes", "head")} + 1))`,
      step(),
    ),
  };
}

export function layOutTable(job: Job, table: Table): Layout {
  const { prefix, array, inputType } = job.api;
  const longest = Math.max(table.columns.sizes.items.length, table.columns.shares?.items.length ?? 0);
  const walk: Walk = {
    job,
    table,
    index: `uint_fast${8 * unsignedUpTo(longest).bytes}_t`,
    item: (column, at) => flashRead(`${prefix}_${column}[${at}]`, table.columns[column]?.type ?? TYPES.u8),
  };
  const unpadded = `sizeof(${inputType}) == ${table.slots.length} * sizeof(${table.slots[0].type.name})`;
  const check = array || table.offsets ? [] : [`typedef char ${prefix}_input_has_no_padding[${unpadded} ? 1 : -1];`];
  return {
    definitions: [...arrays(walk), ...check, goesLeft(walk), findLeaf(walk)],
    ...(job.model.ensemble ? ensembleTrees(walk) : singleTree(walk)),
  };
}
