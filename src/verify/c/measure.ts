// Measuring flash, stack and static RAM with a chip's cross compiler.

import { typeName } from "../../emit/c/syntax.ts";
import type { Chip } from "../../emit/target.ts";
import { inFolder } from "../programs.ts";
import type { Footprint } from "../runner.ts";
import type { Header } from "./header.ts";
import { stackBound } from "./stack.ts";

export interface Toolchain {
  /** What the names of its programs start with. */
  readonly tools: string;
  readonly flags: readonly string[];
  readonly linkFlags: readonly string[];
  /** The bytes that a call itself pushes. */
  readonly returnAddress: number;
}

// With no start-up code, which would bring in library routines and so hide a header's use of them.
const ARM = { tools: "arm-none-eabi-", linkFlags: ["-nostartfiles", "-Wl,--entry=main"], returnAddress: 0 };

/** The Cortex-M4 is taken without its optional floating-point unit, which is the larger case. */
export const TOOLCHAINS: Readonly<Record<Chip, Toolchain>> = {
  "cortex-m0": { ...ARM, flags: ["-mcpu=cortex-m0", "-mthumb"] },
  "cortex-m4": { ...ARM, flags: ["-mcpu=cortex-m4", "-mthumb"] },
  atmega328p: {
    tools: "avr-",
    flags: ["-mmcu=atmega328p"],
    // Room to link a model that is too large for the chip, so as to say by how much.
    linkFlags: ["-Wl,--defsym=__TEXT_REGION_LENGTH__=1024k"],
    returnAddress: 2,
  },
};

/** The total size of some sections, from what `size -A` prints of one file. */
function sectionBytes(report: string, names: RegExp): number {
  const sections = report.split("\n").filter((line) => names.test(line));
  return sections.reduce((sum, line) => sum + Number(line.split(/\s+/)[1]), 0);
}

/** What keeping the functions `entries` of `source` adds to an empty program at -Os, library routines included. */
export function measureSource(
  files: Readonly<Record<string, string>>,
  source: string,
  entries: readonly string[],
  chip: Chip,
): Promise<Footprint | undefined> {
  const { tools, flags, linkFlags, returnAddress } = TOOLCHAINS[chip];
  return inFolder(async (folder) => {
    await folder.write({ ...files, "main.c": `${source}\nint main(void) { return 0; }\n` });
    const run = (tool: string, ...words: string[]): Promise<string | undefined> => folder.run(tools + tool, words);
    const compile = ["-std=c99", "-Os", "-ffunction-sections", "-fdata-sections", "-fstack-usage", "-c", "main.c"];
    if ((await run("gcc", ...flags, ...compile)) === undefined) return undefined;
    const link = [...flags, ...linkFlags, "-Wl,--gc-sections", "main.o"];
    await run("gcc", ...link, "-o", "empty.elf");
    await run("gcc", ...link, ...entries.map((entry) => `-Wl,--undefined=${entry}`), "-o", "full.elf");
    const sizes = await run("size", "-A", "empty.elf", "full.elf");
    const listing = await run("objdump", "-d", "--no-show-raw-insn", "full.elf");
    if (sizes === undefined || listing === undefined) return undefined;
    const [empty, full] = sizes.split("full.elf");
    const added = (names: RegExp): number => sectionBytes(full, names) - sectionBytes(empty, names);
    const stack = stackBound(listing, new TextDecoder().decode(await folder.read("main.su")), entries, returnAddress);
    return { flash: added(/^\.(text|rodata|data|ARM\.ex)/), stack, ram: added(/^\.(data|bss)/) };
  });
}

/** By name, a function that calls each entry point: a stream's `reset` and `push`, or `predict` and any `probabilities`. */
function wrappersFor({ api, real, probabilities, window }: Header): Record<string, string> {
  const { prefix, inputType } = api;
  const answer = real ? typeName(real) : `${prefix}_label`;
  if (window) {
    return {
      call_reset: `void call_reset(${prefix}_state *state) { ${prefix}_reset(state); }`,
      call_push: `int call_push(${prefix}_state *state, const ${inputType} *sample, ${answer} *answer) { return ${prefix}_push(state, sample, answer); }`,
    };
  }
  return {
    call_predict: `${answer} call_predict(const ${inputType} *input) { return ${prefix}_predict(input); }`,
    ...(probabilities && {
      call_probabilities: `void call_probabilities(const ${inputType} *input, float *out) { ${prefix}_probabilities(input, out); }`,
    }),
  };
}

/** What a header's entry points cost. Undefined without the chip's compiler. */
export function measureHeader(header: Header, chip: Chip): Promise<Footprint | undefined> {
  const wrappers = wrappersFor(header);
  const source = ['#include "model.h"', ...Object.values(wrappers)].join("\n");
  return measureSource({ "model.h": header.text }, source, Object.keys(wrappers), chip);
}
