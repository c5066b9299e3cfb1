// Whether two modules or scripts differ only in what a formatter changes.

import type { ts as Syntax } from "ts-morph";
import { EspalierError } from "../error.ts";
import { parse, ts } from "./syntax.ts";

const MEANINGFUL_FLAGS = ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain;

/** All that tells a node from another with the same children. A literal's `text` is its value, however it is spelled. */
function describe(node: Syntax.Node): string {
  const { parent } = node;
  if (ts.isForStatement(node)) return `for ${[node.initializer, node.condition, node.incrementor].map(Boolean)}`;
  const isKey = parent && (ts.isPropertyAssignment(parent) || ts.isPropertySignature(parent)) && parent.name === node;
  if (isKey && "text" in node) return `key ${node.text}`;
  const {
    text = "",
    operator = "",
    token = "",
    isTypeOnly = "",
  } = node as Partial<Record<string, string>> & Syntax.Node;
  return `${node.kind} ${node.flags & MEANINGFUL_FLAGS} ${operator}${token}${isTypeOnly} ${text}`;
}

/** The syntax tree in prefix order without its brackets and stray semicolons, and then the words of the comments. */
function contentOf(text: string): string[] {
  const source = parse(text, "");
  const content: string[] = [];
  const comments = new Map<number, string>();
  const addComment = (start: number, end: number): void => {
    const comment = text.slice(start, end);
    comments.set(
      start,
      (comment.startsWith("/*") ? comment.replace(/\n\s*\*(?!\/)/g, " ") : comment).replace(/\s+/g, " "),
    );
  };
  const visit = (node: Syntax.Node): void => {
    for (const at of [node.pos, node.end]) {
      ts.forEachTrailingCommentRange(text, at, addComment);
      ts.forEachLeadingCommentRange(text, at, addComment);
    }
    if (ts.isEmptyStatement(node) && (ts.isBlock(node.parent) || node.parent === source)) return;
    const brackets = ts.isParenthesizedExpression(node) || ts.isParenthesizedTypeNode(node);
    if (!brackets) content.push(describe(node));
    ts.forEachChild(node, visit);
    if (!brackets) content.push("end");
  };
  ts.forEachChild(source, visit);
  return content.concat([...comments].sort(([a], [b]) => a - b).map(([, words]) => words));
}

/** Layout, quotes, brackets, semicolons, trailing commas and the spelling of literals play no part. Comments do. */
export function sameCode(found: string, generated: string): boolean {
  try {
    const [one, other] = [found, generated].map(contentOf);
    return one.length === other.length && one.every((each, at) => each === other[at]);
  } catch (error) {
    // Generated code always parses, and never nests deeply.
    if (error instanceof EspalierError || error instanceof RangeError) return false;
    throw error;
  }
}
