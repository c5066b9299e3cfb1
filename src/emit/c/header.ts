import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { leafCount, treeDepth } from "../../model/tree.ts";
import { plural } from "../../text.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { combine } from "./combine.ts";
import { declarations } from "./declarations.ts";
import { flashBound, tableIsSmaller } from "./flash.ts";
import { layOutIfs } from "./ifs.ts";
import { describeJob, type Job, type Layout, needsDouble } from "./job.ts";
import { withMacros, withSupport } from "./support.ts";
import { block, lines, mention, stringLiteral } from "./syntax.ts";
import { packTable, type Table } from "./table.ts";
import { layOutTable } from "./walker.ts";

/** More leaves than this would take a compiler minutes as ifs, and nobody would read them. */
const MOST_LEAVES_AS_IFS = 16_000;

/** The table to write, unless the trees are to be ifs. */
function chooseTable(job: Job, optimize: EmitOptions["optimize"]): Table | undefined {
  const huge = leafCount(job.model) > MOST_LEAVES_AS_IFS;
  if (job.read.length === 0 || (optimize === "speed" && !huge)) return undefined;
  const table = packTable(job);
  return huge || tableIsSmaller(job, table) ? table : undefined;
}

function doubleFault(job: Job): EspalierError | undefined {
  const cause = needsDouble(job);
  if (!cause) return undefined;
  return cause === "sums"
    ? new EspalierError("the model adds up in 64-bit doubles, which this chip's compiler lacks.", {
        remedy:
          "Train it with espalier, whose ensembles add whole numbers, or use -mdouble=64 with avr-gcc 10 or later.",
      })
    : new EspalierError("this input is a 64-bit double, which this chip's compiler lacks.", {
        column: cause.feature.name,
        remedy: "Declare it with --type as f32 or as an integer.",
      });
}

function includes(job: Job, table: Table | undefined): string[] {
  const fault = doubleFault(job);
  const headers = lines([fault && "#include <float.h>", table && "#include <stddef.h>", "#include <stdint.h>"]);
  if (!fault) return [headers];
  return [headers, `#if DBL_MANT_DIG < 53\n#error ${stringLiteral(fault.message.replace("\n", " "))}\n#endif`];
}

function functions({ model, api, real }: Job, { body, shares }: Layout): string[] {
  const { prefix, inputType, labels } = api;
  const count = (amount: number, noun: string): string => `${amount} ${plural(amount, noun)}`;
  const means = model.ensemble
    ? `from ${count(model.trees.length, "tree")}`
    : `in at most ${count(treeDepth(model.trees[0]), "test")}`;
  const returns = labels.length > 0 ? `${prefix}_label` : real.name;
  const predict = lines([
    `/* Predicts ${mention(model.target)} ${means}. */`,
    block(`static inline ${returns} ${prefix}_predict(const ${inputType} *input)`, [body]),
  ]);
  if (shares === undefined) return [predict];
  const signature = `static inline void ${prefix}_probabilities(const ${inputType} *input, float *probabilities)`;
  const note = `/* Writes ${labels.length} probabilities: the one at each place is for ${prefix}_label_at(place). */`;
  return [predict, lines([note, block(signature, [shares])])];
}

export function writeHeader(job: Job, table: Table | undefined): string {
  const { ensemble } = job.model;
  const trees = table ? layOutTable(job, table) : layOutIfs(job);
  const layout = ensemble ? combine(job, ensemble, trees) : trees;
  const guard = `ESPALIER_${job.api.prefix}_H`;
  const paragraphs = [
    `/* ${BANNER} */`,
    `#ifndef ${guard}\n#define ${guard}`,
    ...includes(job, table),
    ...declarations(job.api),
    ...withMacros(withSupport(job, [...layout.definitions, ...functions(job, layout)].join("\n\n"))),
    "#endif\n",
  ];
  return paragraphs.join("\n\n");
}

/** A C99 header that also compiles as C++. */
export const header: Target = {
  emit(model: Model, options: EmitOptions) {
    const job = describeJob(model, options);
    return { code: writeHeader(job, chooseTable(job, options.optimize)) };
  },
  bytes(model: Model, options: EmitOptions) {
    const job = describeJob(model, options);
    const fault = options.chip === "atmega328p" && doubleFault(job);
    if (fault) throw fault;
    return flashBound(job, chooseTable(job, options.optimize), options.chip);
  },
};
