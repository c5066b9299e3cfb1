// The macros that hide what differs between compilers and chips. A header defines those it uses, and removes them after.

import { block, type Code, code, lines, wrap } from "../code.ts";
import type { Scalar } from "../program/scalars.ts";
import { typeName } from "./syntax.ts";

type Macro = `ESPALIER_${"FLASH" | "READ" | "COPY" | "INLINE" | "APART"}`;

/** One branch of a conditional. */
interface Branch {
  readonly directive: Code;
  readonly include?: Code;
  readonly macros: Partial<Record<Macro, Code>>;
}

const PGMSPACE = code`#include <avr/pgmspace.h>`;

const FLASH_ACCESS: readonly Branch[] = [
  // An AVR with over 64 KB. PROGMEM comes first in flash, where a table would push other code's constants out of the
  // reach of their 16-bit pointers. So tables go among the functions, which must stay at even addresses.
  {
    directive: code`#if defined(__AVR_HAVE_ELPM__)`,
    include: PGMSPACE,
    macros: {
      ESPALIER_FLASH: code` __attribute__((section(".text.espalier.tables"), aligned(2)))`,
      ESPALIER_READ: code`(unit, array, at) \\
  __extension__ pgm_read_##unit##_far(pgm_get_far_address(array) + (size_t)(at) * sizeof array[0])`,
      ESPALIER_COPY: code`(type, array, at) __extension__({ \\
  type copy; memcpy_PF(&copy, pgm_get_far_address(array) + (size_t)(at) * sizeof copy, sizeof copy); copy; })`,
    },
  },
  {
    directive: code`#elif defined(__AVR__)`,
    include: PGMSPACE,
    macros: {
      ESPALIER_FLASH: code` PROGMEM`,
      ESPALIER_READ: code`(unit, array, at) pgm_read_##unit(&array[at])`,
      ESPALIER_COPY: code`(type, array, at) __extension__({ type copy; memcpy_P(&copy, &array[at], sizeof copy); copy; })`,
    },
  },
  // An ESP8266 faults on any load from flash but an aligned 32-bit one, which a compiler may narrow unless it is
  // assembly. The Arduino core's pgmspace.h will not do: in some versions pgm_read_float converts the bits as an integer.
  {
    directive: code`#elif defined(__XTENSA__) && (defined(ESP8266) || defined(ICACHE_FLASH))`,
    macros: {
      ESPALIER_FLASH: code` __attribute__((section(".irom.text")))`,
      ESPALIER_READ: code`(unit, array, at) __extension__({ \\
  const uintptr_t address = (uintptr_t)&array[at]; uint32_t loaded; \\
  __asm__("l32i %0, %1, 0" : "=r"(loaded) : "r"(address & ~3u)); \\
  const union { uint32_t bits; __typeof__(array[0]) item; } both = {loaded >> address % 4 * 8}; both.item; })`,
      ESPALIER_COPY: code`(type, array, at) __extension__({ \\
  type copy; const uint8_t *from = (const uint8_t *)&array[at]; \\
  for (unsigned part = 0; part < sizeof copy; part++) ((uint8_t *)&copy)[part] = ESPALIER_READ(byte, from, part); \\
  copy; })`,
    },
  },
  {
    directive: code`#else`,
    macros: {
      ESPALIER_FLASH: code``,
      ESPALIER_READ: code`(unit, array, at) (array[at])`,
      ESPALIER_COPY: code`(type, array, at) (array[at])`,
    },
  },
];

const CONDITIONALS: readonly (readonly Branch[])[] = [
  FLASH_ACCESS,
  // Forced into an unoptimised build, thousands of copies would triple the time to compile and gain nothing.
  [
    {
      directive: code`#ifdef __OPTIMIZE__`,
      macros: { ESPALIER_INLINE: code` static inline __attribute__((always_inline))` },
    },
    { directive: code`#else`, macros: { ESPALIER_INLINE: code` static inline` } },
  ],
  [
    { directive: code`#ifdef __GNUC__`, macros: { ESPALIER_APART: code` static __attribute__((noinline, unused))` } },
    { directive: code`#else`, macros: { ESPALIER_APART: code` static` } },
  ],
];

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
  flashRead(array: Code, at: Code, type: Scalar): Code {
    if (type.bytes === 8) return this.flashCopy(array, at, code`${typeName(type)}`);
    const unit = !type.range ? "float" : type.bytes === 1 ? "byte" : type.bytes === 2 ? "word" : "dword";
    return code`${!!type.range?.[0] && code`(${typeName(type)})`}${this.use("ESPALIER_READ")}(${unit}, ${array}, ${at})`;
  }

  /** An item of any type, from an array that is declared with `ESPALIER_FLASH`. */
  flashCopy(array: Code, at: Code, type: Code): Code {
    // On an ESP8266, a copy is made of reads.
    this.use("ESPALIER_READ");
    return code`${this.use("ESPALIER_COPY")}(${type}, ${array}, ${at})`;
  }

  /** `paragraphs` between the definitions of the macros that were used and their removal. */
  around(paragraphs: readonly Code[]): Code[] {
    if (this.used.size === 0) return [...paragraphs];
    const usedOf = ([{ macros }]: readonly Branch[]): Macro[] =>
      (Object.keys(macros) as Macro[]).filter((macro) => this.used.has(macro));
    const definitions = CONDITIONALS.filter((branches) => usedOf(branches).length > 0).map((branches) => {
      const defined = branches.flatMap((branch) => [
        branch.directive,
        branch.include,
        ...usedOf(branches).map((macro) => code`#define ${macro}${branch.macros[macro]}`),
      ]);
      return lines([...defined, "#endif"]);
    });
    return [...definitions, ...paragraphs, lines(CONDITIONALS.flatMap(usedOf).map((macro) => code`#undef ${macro}`))];
  }
}
