// Trees as nested ifs, for people to read and for speed.

import type { CategoryTest, Leaf, NumberTest, Side, Test, Tree } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { leafProbabilities } from "../../model/tree.ts";
import { cutTree } from "../passes/cut.ts";
import { fingerprint, nameGiver } from "../passes/identifiers.ts";
import { access, type Input } from "./api.ts";
import { addTo, type Job, type Layout, totalsType } from "./job.ts";
import { block, lines, literal, wrap } from "./syntax.ts";
import { INT, TYPES } from "./types.ts";

/** Well within the nesting that C99 promises, and small enough that compile time stays linear. */
const FUNCTION_LIMITS = { splits: 250, depth: 24 };

const GROUP = 32;

interface Condition {
  readonly text: string;
  /** Where a reading goes when the condition holds. */
  readonly side: Side;
}

/** The codes that go the other way from an unknown category. A code outside the enum is then unknown too. */
export function listedCodes(test: CategoryTest, members: readonly string[]): readonly number[] {
  let known = test.categories;
  if (test.unseen === "left") {
    const others: number[] = [];
    for (let code = 0; code < members.length - 2; code++) if (known[code - others.length] !== code) others.push(code);
    known = others;
  }
  return test.missing === test.unseen ? known : [...known, members.length - 1];
}

/** Whether a plain comparison would send the sentinel to the wrong side. */
export function misroutesSentinel(test: NumberTest, { sentinel }: Input): boolean {
  return !!sentinel && sentinel.value <= test.threshold !== (test.missing === "left");
}

/** Every condition is false for a missing number, so the way that it is turned routes one. */
function numberCondition(prefix: string, test: NumberTest, input: Input): Condition {
  const { type, sentinel } = input;
  const x = access(input);
  const side = test.missing === "left" && (sentinel || !type.range) ? "right" : "left";
  if (!type.range) {
    const stem = `${prefix}_${type.name}`;
    if (test.threshold === Infinity) return { text: side === "left" ? `!${stem}_is_nan(&${x})` : "0", side };
    return { text: `${stem}_${side === "left" ? "at_most" : "above"}(&${x}, ${literal(test.threshold, type)})`, side };
  }
  const clauses = [
    test.threshold < type.range[1] && `${x} ${side === "left" ? "<=" : ">"} ${literal(test.threshold, type)}`,
    misroutesSentinel(test, input) && `${x} != ${sentinel?.name}`,
  ];
  return { text: clauses.filter(Boolean).join(" && "), side };
}

/** A long run of clauses in brackets of `GROUP`, since clang takes time in the square of one run's length. */
function grouped(clauses: readonly string[]): readonly string[] {
  if (clauses.length <= GROUP) return clauses;
  return clauses.map((clause, at) => {
    const closes = at % GROUP === GROUP - 1 || at === clauses.length - 1;
    const opens = at % GROUP === 0;
    return opens === closes ? clause : opens ? `(${clause}` : `${clause})`;
  });
}

function conditionOf({ api }: Job, test: Test, locals: Set<string>, margin: string): Condition {
  const input = api.inputs[test.feature];
  if (test.kind === "number") return numberCondition(api.prefix, test, input);
  const { members = [], type, field } = input;
  const code = type.range ? access(input) : `${field}_code`;
  const clauses = listedCodes(test, members).map((listed) => `${code} == ${members[listed]}`);
  if (!type.range && clauses.length > 0) {
    locals.add(`const long ${code} = ${api.prefix}_${type.name}_to_code(&${access(input)}, ${members.at(-1)});`);
  }
  return {
    text: wrap(grouped(clauses), " ||").join(`\n${margin}    `) || "0",
    side: test.unseen === "left" ? "right" : "left",
  };
}

/** What the functions of a tree do at a leaf. Those that return nothing write to `out`. */
interface Role {
  readonly returns: string;
  readonly out?: { readonly type: string; readonly name: string };
  leaf(leaf: Leaf): string[];
}

function signature({ api }: Job, name: string, { returns, out }: Role): string {
  return `ESPALIER_APART ${returns} ${name}(const ${api.inputType} *input${out ? `, ${out.type} *${out.name}` : ""})`;
}

/** The statements at the tree's root, and the functions that it is cut into, each before its caller. */
function writeTree(job: Job, tree: Tree, stem: string, role: Role): Layout {
  const give = nameGiver();
  const names = new Map<number, string>();
  const bodyFrom = (start: number): string => {
    const locals = new Set<string>();
    const written: string[] = [];
    // It calls itself only as deep as one function nests.
    const write = (from: number, margin: string): void => {
      let index = from;
      for (let node = tree.nodes[index]; node.kind === "split" && !names.has(index); node = tree.nodes[index]) {
        const { text, side } = conditionOf(job, node.test, locals, margin);
        written.push(`${margin}if (${text}) {`);
        write(node[side], `${margin}  `);
        written.push(`${margin}}`);
        index = node[side === "left" ? "right" : "left"];
      }
      const node = tree.nodes[index];
      const call = role.out ? `${names.get(index)}(input, ${role.out.name});` : `return ${names.get(index)}(input);`;
      for (const line of node.kind === "leaf" ? role.leaf(node) : [call]) written.push(margin + line);
      if (role.out && margin) written.push(`${margin}return;`);
    };
    write(start, "");
    const body = lines([...locals, ...written]);
    const unused = ["input", role.out?.name].filter((name) => name && !new RegExp(`\\b${name}[[,)-]`).test(body));
    return lines([...unused.map((name) => `(void)${name};`), body]);
  };

  const definitions: string[] = [];
  for (const start of [...cutTree(tree, FUNCTION_LIMITS)].slice(1).reverse()) {
    const body = bodyFrom(start);
    // Named for its first test, so that a change elsewhere in the tree does not rename it.
    const name = give(`${stem}_${fingerprint(body.slice(0, body.indexOf("{")))}`);
    names.set(start, name);
    definitions.push(block(signature(job, name, role), [body]));
  }
  return { definitions, body: bodyFrom(0) };
}

function nonZero(shares: readonly number[], write: (label: number, share: number) => string): string[] {
  return shares.flatMap((share, label) => (share === 0 ? [] : [write(label, share)]));
}

/** The tree that `predict` needs: leaves that differ only in their probabilities are alike. */
export function labelTree({ model, probabilities }: Job): Tree {
  return (probabilities ? simplify(model, false) : model).trees[0];
}

function singleTree(job: Job): Layout {
  const { prefix, labels } = job.api;
  const answer = writeTree(job, labelTree(job), `${prefix}_branch`, {
    returns: labels.length > 0 ? `${prefix}_label` : job.real.name,
    leaf: ({ value }) => [`return ${labels.length > 0 ? labels[value].name : literal(value, job.real)};`],
  });
  if (!job.probabilities) return answer;
  const { definitions, body } = writeTree(job, job.model.trees[0], `${prefix}_shares`, {
    returns: "void",
    out: { type: "float", name: "probabilities" },
    leaf: (leaf) =>
      nonZero(
        leafProbabilities(job.model, leaf),
        (at, share) => `probabilities[${at}] = ${literal(share, TYPES.f32)};`,
      ),
  });
  const cleared = labels.map((_, at) => `probabilities[${at}] = 0.0f;`);
  return { ...answer, definitions: [...answer.definitions, ...definitions], shares: lines([...cleared, body]) };
}

/** The count of votes that no other label can reach, when a vote may stop there. */
export function majority({ model: { ensemble, trees }, probabilities, total }: Job): number | undefined {
  const plain = ensemble?.combine === "vote" && !ensemble.threshold && ensemble.base.every((start) => start === 0);
  return plain && total.range && !probabilities ? (trees.length >> 1) + 1 : undefined;
}

function treeRole(job: Job): Role {
  const { total, api, model } = job;
  if (model.ensemble?.combine === "sum") {
    return { returns: total.name, leaf: ({ value }) => [`return ${literal(value, total)};`] };
  }
  if (model.ensemble?.combine === "vote") {
    const place = ({ value }: Leaf): string => {
      const { name, value: constant } = api.labels[value];
      return constant === value && api.labelType === INT ? `${name};` : `${value}; /* ${name} */`;
    };
    return { returns: "unsigned", leaf: (leaf) => [`return ${place(leaf)}`] };
  }
  return {
    returns: "void",
    out: { type: totalsType(job), name: "totals" },
    leaf: (leaf) => nonZero(leafProbabilities(job.model, leaf), (at, share) => addTo(job, at, literal(share, total))),
  };
}

function ensembleTrees(job: Job): Layout {
  const { prefix } = job.api;
  const role = treeRole(job);
  const enough = majority(job) ?? Infinity;
  const votes = job.model.ensemble?.combine === "vote";
  const definitions: string[] = [];
  const steps = job.model.trees.map((tree, index) => {
    const name = `${prefix}_tree_${index + 1}`;
    const written = writeTree(job, tree, name, role);
    for (const definition of written.definitions) definitions.push(definition);
    definitions.push(block(signature(job, name, role), [written.body]));
    if (role.out) return `${name}(input, totals);`;
    if (!votes) return addTo(job, tree.output, `${name}(input)`);
    const vote = `vote = ${name}(input);`;
    if (index + 1 >= enough) return `${vote}\nif (++totals[vote] == ${enough}) return ${prefix}_label_at(vote);`;
    return `${vote}\n${job.total.range ? "totals[vote]++;" : addTo(job, "vote", "1")}`;
  });
  return { definitions, body: lines([votes && "unsigned vote;", ...steps]) };
}

export function layOutIfs(job: Job): Layout {
  return job.model.ensemble ? ensembleTrees(job) : singleTree(job);
}
