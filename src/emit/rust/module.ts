// A Rust module that needs only `core`: the program's trees as nested ifs.

import type { Model } from "../../model/model.ts";
import { type Code, code, join, lines } from "../code.ts";
import { Helpers } from "../helpers.ts";
import { lowerTyped } from "../program/lower.ts";
import type { Language } from "../program/program.ts";
import { mostTests } from "../program/rules.ts";
import { BANNER, type EmitOptions, type Emitted, type Target } from "../target.ts";
import { declarations, describeApi } from "./api.ts";
import { computationCode, recordApi } from "./formulas.ts";
import { type Call, type Helper, helperDefinitions } from "./helpers.ts";
import { layOutTree, withRules } from "./routines.ts";
import { streamCode, windowApi, windowDeclaration } from "./stream.ts";
import { braced, stringLiteral, typeName } from "./syntax.ts";
import { layOutEnsemble } from "./totals.ts";
import type { Body, Layout, Unit } from "./unit.ts";

const RUST: Language = {
  // Small enough that compile time stays linear.
  limits: { splits: 250, depth: 24 },
  typed: true,
  narrowsCategories: false,
  listsProbabilities: false,
  stopsVoting: true,
};

const ATTRIBUTES = code`#![cfg_attr(rustfmt, rustfmt_skip)]
// A caller need not use every item, and the numbers and names come from the table.
#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]`;

const RULE_ATTRIBUTES = code`// A rule's conditions stand as they were written, and a negated one holds for a missing number.
#![allow(clippy::manual_range_contains, clippy::neg_cmp_op_on_partial_ord, clippy::nonminimal_bool)]`;

/** The functions that a caller gives a `taken` to. */
function entryPoints(unit: Unit, taken: Code, answer: Code, layout: Layout): Code[] {
  const { program, api } = unit;
  const { model, computation, rules } = program;
  const entry = (name: "predict" | "probabilities", returns: Code, { text, readsInput }: Body): Code =>
    braced(code`pub fn ${name}(${!readsInput && "_"}input: &${taken}) -> ${returns}`, [
      computation && readsInput && code`let input = &features(input);`,
      text,
    ]);
  const count = (amount: number, noun: "tree" | "test"): Code => code`${amount} ${noun}${amount !== 1 && "s"}`;
  const means = model.ensemble
    ? code`from ${count(model.trees.length, "tree")}`
    : code`in at most ${count(mostTests(model, rules), "test")}`;
  const predict = lines([
    code`/// Predicts ${stringLiteral(model.target)} ${means}.`,
    entry("predict", answer, withRules(unit, "prediction", layout.predict)),
  ]);
  if (!layout.probabilities) return [predict];
  const shares = entry(
    "probabilities",
    code`[f32; ${api.labels.length}]`,
    withRules(unit, "probabilities", layout.probabilities),
  );
  return [predict, lines(["/// The probability of each of `LABELS`.", shares])];
}

function emit(model: Model, options: EmitOptions): Emitted {
  const { program, stream } = lowerTyped(model, options, RUST);
  const { signature, computation, body } = program;
  const caller = describeApi(stream?.sample ?? computation?.caller ?? signature, model.labels);
  const api = stream ? windowApi(signature, model.labels) : recordApi(caller, computation);
  const call: Call = (name) => {
    helpers.use(name);
    return code`${name}`;
  };
  const helpers: Helpers<Helper> = new Helpers(helperDefinitions(program, call));
  const unit = { program, api, call };
  const layout = body.kind === "tree" ? layOutTree(unit, body) : layOutEnsemble(unit, body);
  const answer = model.labels.length > 0 ? code`Label` : typeName(program.real);
  const paragraphs = [
    code`// ${BANNER}`,
    lines([ATTRIBUTES, program.rules.length > 0 && RULE_ATTRIBUTES]),
    ...declarations(caller),
    ...(stream ? [...streamCode(stream, caller, api, answer, call), windowDeclaration(api)] : []),
    ...entryPoints(unit, (stream ? api : caller).inputType, answer, layout),
    ...computationCode(caller, (stream ?? program).computation, call),
    ...layout.definitions,
    ...helpers.used(),
  ];
  return { code: code`${join(paragraphs, "\n\n")}\n` };
}

/** It has no `bytes`: only a compile gives its flash. */
export const rust: Pick<Target, "emit"> = { emit };
