// The settings of the table reader.

import type { DecimalMark } from "../numerals.ts";

/** How to read a file. options/reading.ts says what each one means. */
export interface ReadSettings {
  readonly sheet?: string;
  readonly delimiter?: string;
  readonly decimal?: DecimalMark;
  readonly encoding?: string;
  readonly header?: boolean;
  readonly noHeader?: boolean;
  readonly names?: readonly string[];
  readonly skipLines?: number;
  readonly unitsRow?: boolean;
  readonly skipBadLines?: boolean;
  readonly na?: readonly string[];
  readonly threads?: number;
  /** Whether each column also keeps its cells' text, for `predict --copy`. */
  readonly verbatim?: boolean;
}
