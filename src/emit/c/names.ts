// C identifiers from users' text.

import { type Code, code, trusted } from "../code.ts";
import { distinctIdentifiers, identifier, spelled } from "../identifiers.ts";

// The keywords of C23, C++23 and GNU C, then what compilers, the C library and Arduino define that is not in capitals.
const RESERVED = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
  class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
  default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
  mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
  reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template
  this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void
  volatile wchar_t while xor xor_eq
  complex errno far i386 imaginary interface linux math_errhandling mips near noreturn sparc stderr stdin stdout sun
  unix st_atime st_ctime st_mtime L_tmpnam P_tmpdir Serial Serial1 SerialUSB
  int8_t int16_t int32_t uint8_t uint16_t uint32_t`.split(/\s+/);

export function prefixOf(name: string): Code {
  return identifier(spelled(name), "model");
}

/** A name in capitals is lowered, since a chip's header may define any such name: `SP`, `ADC`, `PC1`. */
export function fieldNames(columns: readonly string[]): Code[] {
  const wanted = columns.map((column) => (/[a-z]/.test(column) ? column : column.toLowerCase()));
  return distinctIdentifiers(wanted.map(spelled), "column", RESERVED);
}

/** A constant's name: the words of `stem`, then those of `text`, in capitals. */
export function constantName(stem: string, text: string): Code {
  const name = trusted(identifier(`${stem} ${spelled(text)}`, "").toUpperCase());
  return name.length > stem.length ? name : code`${name}_BLANK`;
}
