// An ensemble's totals, decision and probabilities as Rust.

import { type Code, code, join, lines } from "../code.ts";
import type { Contribution, DecisionThreshold, EnsembleBody, Normalisation, Totals } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { atom, type CodeTerm } from "../terms.ts";
import { printTree, routineFunction } from "./routines.ts";
import { braced, converted, type Line, literal, typeName } from "./syntax.ts";
import type { Body, Layout, Unit } from "./unit.ts";

function score({ program, call }: Unit, { type, scaled }: Totals, total: Code, from = type): CodeTerm {
  const real = converted(atom(total), from, program.real);
  return scaled ? atom(code`${call("score")}(${real.text})`) : real;
}

function linked(unit: Unit, totals: Totals, total: Code): CodeTerm {
  const { link } = totals;
  const scored = score(unit, totals, total);
  return link === "identity" || link === "softmax" ? scored : atom(code`${unit.call(link)}(${scored.text})`);
}

function comparison({ type }: Totals, { total, bound }: DecisionThreshold, over = true): Code {
  if (typeof bound === "boolean") return code`${bound === over ? "true" : "false"}`;
  return code`totals[${total}] ${over ? ">" : bound === type.range?.[0] ? "==" : "<="} ${literal(bound, type)}`;
}

function decide(unit: Unit, totals: Totals): Line[] {
  const { decision } = totals;
  if (decision.kind === "value") return [linked(unit, totals, code`totals[0]`).text];
  const { labels, labelType } = unit.api;
  const { threshold, rivals, rescale } = decision;
  const [first] = rivals;
  if (threshold && rivals.length === 1) {
    const { label, name } = labels[threshold.label];
    const chosen =
      labelType === TYPES.bool
        ? comparison(totals, threshold, label === true)
        : code`if ${comparison(totals, threshold)} { ${name} } else { ${labels[first].name} }`;
    return [typeof threshold.bound === "boolean" && code`let _ = totals;`, chosen];
  }
  const others = !!threshold?.label && code`label != ${threshold.label} && `;
  return [
    threshold && braced(code`if ${comparison(totals, threshold)}`, [code`return ${labels[threshold.label].name};`]),
    rescale && code`let totals = totals.map(${unit.call("score")});`,
    code`let (mut best, mut highest) = (LABELS[${first}], totals[${first}]);`,
    braced(code`for (label, &total) in totals.iter().enumerate().skip(${first + 1})`, [
      braced(code`if ${others}total > highest`, [code`(best, highest) = (LABELS[label], total);`]),
    ]),
    code`best`,
  ];
}

/** `totals`, with `value` in place of each `total`. */
function mapped(value: Code): Code {
  if (value === "total") return code`totals`;
  return code`totals.map(${(/^([\w:]+)\(total\)$/.exec(value)?.[1] as Code | undefined) ?? code`|total| ${value}`})`;
}

function normalise(unit: Unit, totals: Totals, normalisation: Normalisation): Line[] {
  const narrowed = (term: CodeTerm): Code => converted(term, unit.program.real, TYPES.f32).text;
  const total = code`total`;
  if (normalisation === "certain") return [code`let _ = totals;`, code`[0.0, 1.0]`];
  if (normalisation === "each") return [mapped(narrowed(linked(unit, totals, total)))];
  if (normalisation === "complement")
    return [code`let second = ${narrowed(linked(unit, totals, code`totals[0]`))};`, code`[1.0 - second, second]`];
  // Whole totals are subtracted first, while they are exact; unsigned, since the gap may need all 32 bits.
  const { type } = totals;
  const size = type.range && score(unit, totals, code`highest.abs_diff(total)`, type.range[0] < 0 ? TYPES.u32 : type);
  const gap = size
    ? code`-${size.binding < 2 ? code`(${size.text})` : size.text}`
    : code`${score(unit, totals, total).text} - ${score(unit, totals, code`highest`).text}`;
  return [
    code`let highest = totals.iter().copied().fold(totals[0], ${typeName(type)}::max);`,
    code`let powers = ${mapped(narrowed(atom(code`${unit.call("exp")}(${gap})`)))};`,
    code`let sum: f32 = powers.iter().sum();`,
    code`powers.map(|power| power / sum)`,
  ];
}

function contributionCode({ type }: Totals, tree: Contribution, name: Code): Code {
  if (tree.kind === "add") return code`totals[${tree.total}] += ${name}(input);`;
  if (tree.kind !== "vote") return code`${name}(input, &mut totals);`;
  if (!tree.decisive) return code`totals[${name}(input)] += ${literal(1, type)};`;
  const decided = braced(code`if totals[vote] == ${tree.decisive}`, [code`return LABELS[vote];`]);
  return lines([code`let vote = ${name}(input);`, "totals[vote] += 1;", decided]);
}

export function layOutEnsemble(unit: Unit, { totals, trees }: EnsembleBody): Layout {
  const { base, type, normalisation } = totals;
  const array = code`[${typeName(type)}; ${base.length}]`;
  const starts = base.map((start) => literal(start, type));
  const sum = [code`let mut totals: ${array} = [${join(starts, ", ")}];`];
  const definitions: Code[] = [];
  for (const tree of trees()) {
    const name = code`tree_${sum.length}`;
    const printed = printTree(unit, tree, name);
    definitions.push(routineFunction(unit, name, tree.root, printed.body), ...printed.definitions);
    sum.push(contributionCode(totals, tree, name));
  }
  const body = (statements: readonly Line[]): Body => ({ text: lines(statements), readsInput: true });
  if (!normalisation) return { definitions, predict: body([...sum, ...decide(unit, totals)]) };
  const added = (rest: readonly Line[]): Body =>
    body(rest[0] === "totals" ? [code`add_trees(input)`] : [code`let totals = add_trees(input);`, ...rest]);
  const shared = braced(code`fn add_trees(input: &${unit.api.inputType}) -> ${array}`, [...sum, code`totals`]);
  return {
    definitions: [shared, ...definitions],
    predict: added(decide(unit, totals)),
    probabilities: added(normalise(unit, totals, normalisation)),
  };
}
