// The macros that hide what differs between compilers and chips. A header defines those it uses, and removes them after.

import { block, type Code, code, lines, wrap } from "../code.ts";
import type { Scalar } from "../program/scalars.ts";
import { typeName } from "./syntax.ts";

/** Each macro's condition, its definition where the condition holds, and its definition elsewhere. */
const MACROS = {
  ESPALIER_FLASH: ["__AVR__", " PROGMEM", ""],
  ESPALIER_READ: ["__AVR__", "(unit, item) pgm_read_##unit(&(item))", "(unit, item) (item)"],
  ESPALIER_COPY: [
    "__AVR__",
    "(type, item) __extension__({ type copy; memcpy_P(&copy, &(item), sizeof copy); copy; })",
    "(type, item) (item)",
  ],
  // Forced into an unoptimised build, thousands of copies would triple the time to compile and gain nothing.
  ESPALIER_INLINE: ["__OPTIMIZE__", " static inline __attribute__((always_inline))", " static inline"],
  ESPALIER_APART: ["__GNUC__", " static __attribute__((noinline, unused))", " static"],
} as const;

type Macro = keyof typeof MACROS;

export class Macros {
  private readonly used = new Set<Macro>();

  use(macro: Macro): Macro {
    this.used.add(macro);
    return macro;
  }

  /** An array of constants that stays in flash. */
  flashArray(name: Code, type: Scalar, items: readonly Code[]): Code {
    const head = code`static const ${typeName(type)} ${name}[] ${this.use("ESPALIER_FLASH")} =`;
    return code`${block(head, wrap(items, ","))};`;
  }

  /** An item of a `flashArray`, as an expression of its type. */
  flashRead(item: Code, type: Scalar): Code {
    if (type.bytes === 8) return code`${this.use("ESPALIER_COPY")}(${typeName(type)}, ${item})`;
    const unit = !type.range ? "float" : type.bytes === 1 ? "byte" : type.bytes === 2 ? "word" : "dword";
    return code`${!!type.range?.[0] && code`(${typeName(type)})`}${this.use("ESPALIER_READ")}(${unit}, ${item})`;
  }

  /** `paragraphs` between the definitions of the macros that were used and their removal. */
  around(paragraphs: readonly Code[]): Code[] {
    const used = (Object.keys(MACROS) as Macro[]).filter((macro) => this.used.has(macro));
    if (used.length === 0) return [...paragraphs];
    const definitions = [...new Set(used.map((macro) => MACROS[macro][0]))].map((condition) => {
      const defined = (side: 1 | 2): Code[] =>
        used.flatMap((macro) => (MACROS[macro][0] === condition ? code`#define ${macro}${MACROS[macro][side]}` : []));
      const include = condition === "__AVR__" && "#include <avr/pgmspace.h>";
      return lines([code`#ifdef ${condition}`, include, ...defined(1), "#else", ...defined(2), "#endif"]);
    });
    return [...definitions, ...paragraphs, lines(used.map((macro) => code`#undef ${macro}`))];
  }
}
