// A C99 header that also compiles as C++: the program's trees as nested ifs, or as a packed table.

import { EspalierError } from "../../error.ts";
import { inputsRead } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { sampleInputsFor } from "../../model/stream/read.ts";
import { leafCount } from "../../model/tree.ts";
import { block, type Code, code, join, lines } from "../code.ts";
import { typedSteps } from "../program/formulas.ts";
import { lowerTyped } from "../program/lower.ts";
import { mostTests } from "../program/rules.ts";
import { TYPES } from "../program/scalars.ts";
import { columnsInTrees } from "../program/sums.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { usesBool } from "./api.ts";
import { declarations } from "./declarations.ts";
import { flashBound, tableIsSmaller } from "./flash/bound.ts";
import { computationCode, entryCode } from "./formulas.ts";
import { layOutTree, layOutTrees, ruleLines } from "./routines.ts";
import { streamCode, windowDeclaration } from "./stream.ts";
import { mention, stringLiteral, typeName } from "./syntax.ts";
import { packTable, type Table } from "./table/pack.ts";
import { layOutTable } from "./table/walker.ts";
import { withDecision } from "./totals.ts";
import { C, type Layout, openUnit, type Unit } from "./unit.ts";

/** More leaves than this would take a compiler minutes as ifs, and nobody would read them. */
const MOST_LEAVES_AS_IFS = 16_000;

/** The table to write, unless the trees are to be ifs. */
function chooseTable(unit: Unit, optimize: EmitOptions["optimize"]): Table | undefined {
  const { model } = unit.program;
  const huge = leafCount(model) > MOST_LEAVES_AS_IFS;
  if ((optimize === "speed" && !huge) || columnsInTrees(model).length === 0) return undefined;
  const table = packTable(unit);
  return huge || tableIsSmaller(unit, table) ? table : undefined;
}

/** The refusal for a chip that lacks a 64-bit `double`, as AVR does, if the program needs one. */
function doubleFault({ program, stream }: Unit): EspalierError | undefined {
  const { body, model, signature } = program;
  const { computation } = stream ?? program;
  if (body.kind === "ensemble" && body.totals.type === TYPES.f64) {
    return new EspalierError("the model adds up in 64-bit doubles, which this chip's compiler lacks.", {
      remedy: "If it was imported, import it with --whole-numbers. Or use -mdouble=64 with avr-gcc 10 or later.",
    });
  }
  const read = stream
    ? sampleInputsFor(stream.stream, [...stream.stream.statistics.keys()]).map((input) => stream.sample.inputs[input])
    : inputsRead(model).map((input) => signature.inputs[input]);
  const wide = [...(computation ? typedSteps(computation) : []), ...read].find(({ type }) => type === TYPES.f64);
  if (!wide) return undefined;
  return new EspalierError(
    `this ${wide.computed ? "formula" : "input"} is a 64-bit double, which this chip's compiler lacks.`,
    {
      column: wide.input.name,
      remedy: `${wide.computed ? "Train again with its columns declared" : "Declare it"} with --type as f32 or as an integer.`,
    },
  );
}

function includes(unit: Unit, table: Table | undefined): Code[] {
  const fault = doubleFault(unit);
  const headers = lines([
    fault && "#include <float.h>",
    usesBool(unit.caller) && "#include <stdbool.h>",
    table && "#include <stddef.h>",
    "#include <stdint.h>",
  ]);
  if (!fault) return [headers];
  return [headers, code`#if DBL_MANT_DIG < 53\n#error ${stringLiteral(fault.message.replace("\n", " "))}\n#endif`];
}

function entryPoints(unit: Unit, { body, probabilities }: Layout): Code[] {
  const { program, caller, api, stream, helper } = unit;
  const { model, real, computation, rules } = program;
  const { prefix, labels } = caller;
  const { parameter, opening } = entryCode(stream ? api : caller, computation);
  const count = (amount: number, noun: "tree" | "test"): Code => code`${amount} ${noun}${amount !== 1 && "s"}`;
  const means = model.ensemble
    ? code`from ${count(model.trees.length, "tree")}`
    : code`in at most ${count(mostTests(model, rules), "test")}`;
  const returns = labels.length > 0 ? code`${prefix}_label` : typeName(real);
  const predict = lines([
    code`/* Predicts ${mention(model.target)} ${means}. */`,
    block(code`static inline ${returns} ${prefix}_predict(${parameter})`, [
      ...opening,
      ...ruleLines(unit, "prediction"),
      body,
    ]),
  ]);
  if (stream) return [predict, ...streamCode(stream, caller, api, code`${returns}`, false)];
  if (probabilities === undefined) return [predict];
  const signature = code`static inline void ${prefix}_probabilities(${parameter}, float *probabilities)`;
  const note = code`/* Writes ${labels.length} probabilities: the one at each place is for ${helper("label_at")}(place). */`;
  return [predict, lines([note, block(signature, [...opening, ...ruleLines(unit, "probabilities"), probabilities])])];
}

function layOut(unit: Unit, table: Table | undefined): Layout {
  const { body } = unit.program;
  if (body.kind === "tree") return table ? layOutTable(unit, table) : layOutTree(unit, body);
  return withDecision(unit, body.totals, table ? layOutTable(unit, table) : layOutTrees(unit, body));
}

export function printHeader(unit: Unit, table: Table | undefined): Code {
  const layout = layOut(unit, table);
  const functions = [...layout.definitions, ...entryPoints(unit, layout)];
  const guard = code`ESPALIER_${unit.api.prefix}_H`;
  const paragraphs = [
    code`/* ${BANNER} */`,
    code`#ifndef ${guard}\n#define ${guard}`,
    ...includes(unit, table),
    ...declarations(unit.caller),
    ...computationCode(unit.caller, unit.program.computation),
    ...(unit.stream ? [windowDeclaration(unit.api)] : []),
    ...unit.macros.around([...unit.helpers.used(), ...functions]),
    code`#endif\n`,
  ];
  return join(paragraphs, "\n\n");
}

export function unitFor(model: Model, options: EmitOptions): Unit {
  const { program, stream } = lowerTyped(model, options, C);
  return openUnit(program, options.name, stream);
}

export const header: Target = {
  emit(model: Model, options: EmitOptions) {
    const unit = unitFor(model, options);
    return { code: printHeader(unit, chooseTable(unit, options.optimize)) };
  },
  bytes(model: Model, options: EmitOptions) {
    const unit = unitFor(model, options);
    const fault = options.chip === "atmega328p" && doubleFault(unit);
    if (fault) throw fault;
    return flashBound(unit, chooseTable(unit, options.optimize), options.chip);
  },
};
