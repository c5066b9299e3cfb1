// The flash of a seeded model's header, from a real compile. It is what `measureHeader` gives, for less work.

import { printHeader, unitFor } from "../../src/emit/c/header.ts";
import { typeName } from "../../src/emit/c/syntax.ts";
import { packTable } from "../../src/emit/c/table/pack.ts";
import { simplify } from "../../src/model/simplify.ts";
import { featuresRead } from "../../src/model/tree.ts";
import { TOOLCHAINS } from "../../src/verify/c/measure.ts";
import { inFolder } from "../../src/verify/programs.ts";
import { cached } from "./cache.ts";

const DEFAULTS = { name: "model", input: "object", probabilities: false, optimize: "speed" };

/** A function that calls each entry point, by name. */
function wrappersFor({ caller: { inputType, labels }, program, stream }) {
  const [answer, input] = [labels.length > 0 ? "model_label" : typeName(program.real), `const ${inputType} *input`];
  if (stream) {
    return {
      reset: "void reset(model_state *state) { model_reset(state); }",
      push: `int push(model_state *state, ${input}, ${answer} *answer) { return model_push(state, input, answer); }`,
    };
  }
  return {
    predict: `${answer} predict(${input}) { return model_predict(input); }`,
    ...(program.probabilities && { shares: `void shares(${input}, float *out) { model_probabilities(input, out); }` }),
  };
}

function linkedBytes(source, entries, chip) {
  const { tools, flags, linkFlags } = TOOLCHAINS[chip];
  const sections = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"];
  const kept = entries.map((entry) => `-Wl,--undefined=${entry}`);
  const words = [...flags, ...linkFlags, "-std=c99", "-Os", ...sections, ...kept, "main.c", "-o", "main.elf"];
  return cached([source, words], () =>
    inFolder(async (folder) => {
      await folder.write({ "main.c": `${source}\nint main(void) { return 0; }\n` });
      if ((await folder.run(`${tools}gcc`, words)) === undefined) throw new Error(`${tools}gcc is not installed.`);
      const report = await folder.run(`${tools}size`, ["-A", "main.elf"]);
      const sizes = report.matchAll(/^\.(?:text|rodata|data|ARM\.ex)\S*\s+(\d+)/gm);
      return [...sizes].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
    }),
  );
}

/** A model's unit, with its table if it is to have one, and its flash on the chip. */
export async function compile({ model, options: given }, asTable, chip) {
  const options = { ...DEFAULTS, ...given, chip };
  const unit = unitFor(simplify(model, options.probabilities), options);
  const table = asTable && featuresRead(unit.program.model).length > 0 ? packTable(unit) : undefined;
  const wrappers = wrappersFor(unit);
  const source = [printHeader(unit, table), ...Object.values(wrappers)].join("\n");
  const flash = (await linkedBytes(source, Object.keys(wrappers), chip)) - (await linkedBytes("", [], chip));
  return { unit, table, flash };
}
