// Rewrites a source's splits by what it says of its columns, so that they test the readings that a table has.

import { floatReading } from "../maths.ts";
import type { Test } from "../model/model.ts";
import { mapTests } from "../model/tree.ts";
import { codeNumbers, PANDAS_MISSING } from "../spelling.ts";
import { floatAtMost } from "./boundaries.ts";
import type { SourceColumn, SourceModel } from "./source.ts";

/** A number as JavaScript writes it, and as Python does where that has an exponent. */
export function numberSpellings(value: number): string[] {
  const size = Math.abs(value);
  const exponent = size >= 1e16 || (size > 0 && size < 1e-4);
  return exponent ? [String(value), value.toExponential().replace(/[+-](?=\d$)/, "$&0")] : [String(value)];
}

/** Categories that are numbers. The float nearest 2.3 is written both as 2.3 and as 2.299999952316284. */
export function numberCategories(values: readonly number[]): { categories: string[]; otherSpellings: string[][] } {
  const floats = values.every((value) => Math.fround(value) === value);
  const spellings = values.map((value) =>
    [floats && !Number.isInteger(value) ? floatReading(value) : value, value].flatMap(numberSpellings),
  );
  return { categories: spellings.map(([first]) => first), otherSpellings: spellings };
}

interface Rewritten {
  readonly column: SourceColumn;
  readonly test: (test: Test) => Test;
}

function asNumbers(column: SourceColumn): Rewritten {
  const missing = codeNumbers(column.missingCodes);
  if (column.boolean && !missing.includes(0) && !missing.includes(1)) {
    return {
      column: { ...column, categories: ["False", "True"] },
      test: (test) => {
        if (test.kind !== "number") return test;
        const categories = [0, 1].filter((value) => value <= test.threshold);
        return { kind: "category", feature: test.feature, categories, missing: test.missing, unseen: test.missing };
      },
    };
  }
  return {
    column,
    test: (test) =>
      column.float32 && test.kind === "number" ? { ...test, threshold: floatAtMost(test.threshold) } : test,
  };
}

/** The library is given the codes themselves, so one of them may be its missing value. */
function asCodes(column: SourceColumn, count: number): Rewritten {
  const missing = codeNumbers(column.missingCodes).filter(
    (code) => Number.isInteger(code) && code >= 0 && code < count,
  );
  return {
    column,
    test: (test) => {
      if (test.kind !== "category" || missing.length === 0) return test;
      const others = test.categories.filter((code) => !missing.includes(code));
      const categories = test.missing === "left" ? [...new Set([...others, ...missing])] : others;
      return { ...test, categories: categories.sort((a, b) => a - b) };
    },
  };
}

/** Other spellings become categories after the column's own, which keep their codes. */
function asNames(column: SourceColumn, own: readonly string[]): Rewritten {
  const categories = new Set(own);
  const originals: number[] = [];
  column.otherSpellings?.forEach((spellings, code) => {
    for (const spelling of spellings) {
      if (!categories.has(spelling)) originals.push(code);
      categories.add(spelling);
    }
  });
  if (originals.length === 0) return { column, test: (test) => test };
  return {
    column: { ...column, categories: [...categories] },
    test: (test) => {
      if (test.kind !== "category") return test;
      const listed = new Set(test.categories);
      const others = originals.flatMap((code, at) => (listed.has(code) ? own.length + at : []));
      return { ...test, categories: [...test.categories, ...others] };
    },
  };
}

/** `source` as a table is read, with the missing-value codes `na` in every column. `isRenamed` is asked of its index. */
export function withColumnsApplied(
  source: SourceModel,
  na: readonly string[],
  isRenamed: (column: number) => boolean,
): SourceModel {
  const rewritten = source.columns.map((given, index): Rewritten => {
    const codes = [...(given.missingCodes ?? []), ...na].filter(
      (code) => code !== "" && !PANDAS_MISSING.includes(code),
    );
    const column = { ...given, missingCodes: [...new Set(codes)].sort() };
    const { categories } = column;
    if (categories === undefined) return asNumbers(column);
    if (typeof categories === "number") return asCodes(column, categories);
    return asNames(isRenamed(index) ? { ...column, otherSpellings: [] } : column, categories);
  });
  return {
    ...source,
    columns: rewritten.map(({ column }) => column),
    // A split on a column that is not there is left for validation to refuse.
    ...mapTests(source, (test) => rewritten[test.feature]?.test(test) ?? test),
  };
}
