// What a rule's comparisons are about: a column, a formula of `--derive`, or a formula that the rule itself spells out.

import { DATE_PARTS } from "../../calendar.ts";
import { columnFinder, type Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { type Formula, formulaName, formulaText } from "../../model/formula.ts";
import { type Definition, mistakesIn, parseFormula } from "./parse-formula.ts";
import { type Operand, parseRule, type WrittenRule } from "./parse-rule.ts";

export interface NamedRules {
  /** Each subject's text is now a feature's name. */
  readonly rules: readonly WrittenRule[];
  /** The formulas that only the rules define. */
  readonly definitions: readonly Definition[];
  /** The features that the rules test. */
  readonly subjects: readonly string[];
}

/** `derived` names the formulas of `--derive`. */
export function nameSubjects(
  texts: readonly string[],
  table: Table,
  target: string | undefined,
  derived: readonly string[],
): NamedRules {
  const find = columnFinder(table);
  const definitions = new Map<string, Definition>();
  const subjects = new Set<string>();

  const formulaOf = ({ text, quoted }: Operand, mistake: Definition["mistake"]): Formula => {
    const parse = (source: string): Formula => parseFormula(source, mistake, table, target, derived);
    if (target !== undefined && find(text) && find(text) === find(target))
      throw mistake(`${quote(text)} is the target, which a predictor is not given`, "Its value goes after the ->.", 0);
    if (derived.includes(text) || find(text)) return parse(JSON.stringify(text));
    const [, column = "", part = ""] = /^(.+)_([a-z]+)$/s.exec(text) ?? [];
    if (Object.hasOwn(DATE_PARTS, part) && find(column)) return parse(`${part}(${JSON.stringify(column)})`);
    // A name such as `capital-gian` is likelier a slip than a difference of two columns that do not exist.
    if (!quoted)
      return parse(/^\p{L}[\p{L}\d_.-]*$/u.test(text) && !find(text.split("-")[0]) ? JSON.stringify(text) : text);
    // Where a rule is shown, its formula is in quotes, as any name with signs in it is.
    try {
      const formula = parse(text);
      if (formulaText(formula) === text) return formula;
    } catch (error) {
      if (!(error instanceof EspalierError)) throw error;
    }
    return parse(JSON.stringify(text));
  };

  const rules = texts.map(parseRule).map((rule): WrittenRule => {
    const named = (subject: Operand): Operand => {
      const mistake = mistakesIn("--rule", rule.text, subject.at);
      const formula = formulaOf(subject, mistake);
      const name = formulaName(formula);
      if (typeof formula !== "string") {
        if (find(name) || derived.includes(name))
          throw mistake(
            `its formula would be named ${quote(name)}, which is taken`,
            "Give it a name with --derive.",
            0,
          );
        definitions.set(name, { name, formula, mistake });
      }
      subjects.add(name);
      return { ...subject, text: name };
    };
    const alternatives = rule.alternatives.map((all) => all.map((each) => ({ ...each, subject: named(each.subject) })));
    const own = alternatives.flat().map(({ subject }) => subject);
    const mayBeMissing = rule.mayBeMissing.flatMap((written) => {
      if (written.text === "any" && !written.quoted) return own;
      const subject = named(written);
      if (own.some(({ text }) => text === subject.text)) return subject;
      throw rule.mistake(`no condition is about ${quote(subject.text)}`, undefined, written.at);
    });
    return { ...rule, alternatives, mayBeMissing };
  });
  return { rules, definitions: [...definitions.values()], subjects: [...subjects] };
}
