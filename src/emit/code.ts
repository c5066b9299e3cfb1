// Code and users' text are different types. A `string` cannot be put into `Code`: it has to pass through a function
// that quotes it, or that makes an identifier of it. So the type checker finds any place where quoting was forgotten.

declare const CODE: unique symbol;

/** Source text in some target language. */
export type Code = string & { readonly [CODE]: true };

type Piece = string | number | bigint | false | undefined;

/** What may stand in code: code, a number, or text that is written out in espalier's own source. */
type Safe<Value> = Value extends Code | number | bigint | false | undefined
  ? Value
  : Value extends string
    ? Record<never, never> extends Record<Value, unknown>
      ? never
      : Value
    : never;

type SafeList<Value> = readonly (Value & Safe<Value>)[];

/** Vouches that `text` is code. It is for the functions that quote text or read a template, and for no others. */
export function trusted(text: string): Code {
  return text as Code;
}

/** The tag of a template of code. A value that is false or undefined is left out. */
export function code<Values extends readonly Piece[]>(
  parts: TemplateStringsArray,
  ...values: { readonly [Index in keyof Values]: Values[Index] & Safe<Values[Index]> }
): Code {
  let text = parts[0];
  for (let index = 0; index < values.length; index++) {
    const value: Piece = values[index];
    text += (value === false || value === undefined ? "" : value) + parts[index + 1];
  }
  return text as Code;
}

/** The items that are neither false nor undefined, with `separator` between them. */
export function join<Value extends Piece, Separator extends string>(
  items: SafeList<Value>,
  separator: Separator & Safe<Separator>,
): Code {
  return items.filter((item: Piece) => item !== false && item !== undefined).join(separator) as Code;
}

export function lines<Value extends Piece>(items: SafeList<Value>): Code {
  return join<Value, "\n">(items, "\n");
}

/** Every line that is not empty, moved right by `spaces`. */
export function indent(text: Code, spaces = 2): Code {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces)) as Code;
}

/** A head and its body in braces. */
export function block<Head extends string, Value extends Piece>(head: Head & Safe<Head>, body: SafeList<Value>): Code {
  return `${head} {\n${indent(lines<Value>(body))}\n}` as Code;
}

const WIDTH = 100;

/** `items` with `separator` after all but the last, on as few lines as fit. */
export function wrap(items: readonly Code[], separator: "," | " ||" | " |"): Code[] {
  const wrapped: Code[] = [];
  let line = code``;
  for (const item of items) {
    if (line && line.length + item.length > WIDTH) {
      wrapped.push(code`${line}${separator}`);
      line = item;
    } else line = line ? code`${line}${separator} ${item}` : item;
  }
  return [...wrapped, line];
}
