// The error for a user's mistake, and the quoting and suggestions in its messages.

import { closest, distance } from "fastest-levenshtein";
import { harmless, nameList, quoted } from "./text.ts";

/** A mistake's place and remedy. Give every part that is known. */
export interface Mistake {
  file?: string;
  /** Counted from 1. */
  line?: number;
  /** A table column's name. */
  column?: string;
  /** A full sentence that says what to do, naming the flag if there is one. */
  remedy?: string;
}

/** A user's mistake, as opposed to a fault in espalier. The command line prints its message and exits with 2. */
export class EspalierError extends Error {
  override readonly name: string = "EspalierError";
  readonly problem: string;
  readonly where: Mistake;

  constructor(problem: string, where: Mistake = {}) {
    const place = [where.file, where.line && `line ${where.line}`, where.column && `column ${quote(where.column)}`]
      .filter(Boolean)
      .join(", ");
    // A parser's own message may hold a piece of the file.
    super(harmless(`${place ? `${place}: ` : ""}${problem}${where.remedy ? `\n${where.remedy}` : ""}`));
    this.problem = problem;
    this.where = where;
  }
}

/** A model's score is worse than `minScore`. The command line prints the message and exits with 1. */
export class LowScoreError extends EspalierError {
  override readonly name: string = "LowScoreError";
  readonly score: { readonly metric: string; readonly value: number };

  constructor(problem: string, score: LowScoreError["score"], where?: Mistake) {
    super(problem, where);
    this.score = score;
  }
}

/** A user's text for a message: quoted, on one line and of bounded length. */
export function quote(text: string): string {
  return quoted(text.length > 80 ? `${text.slice(0, 77)}...` : text);
}

/** A remedy for a name that is not among `known`: the likely one, or else the first few. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none to choose from.";
  const folded = known.map((each) => each.toLowerCase());
  const nearest = closest(name.toLowerCase(), folded);
  if (distance(name.toLowerCase(), nearest) <= Math.max(1, Math.ceil(name.length / 3))) {
    return `Did you mean ${quote(known[folded.indexOf(nearest)])}?`;
  }
  return `Choose from ${nameList(known, quote)}.`;
}
