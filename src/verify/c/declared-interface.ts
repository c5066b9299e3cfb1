// The interface of a reader that does not list one, as far as its C declarations show it. They lose the case of names.

import { typeName } from "../../emit/c/syntax.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { SCALAR_TYPES } from "../../emit/target.ts";

/** The comment that gives the text for a name which does not show it. Its group is that text, as JSON. */
const ORIGIN = String.raw`(?: /\* ("(?:\\.|[^"\\\n])*") \*/)?`;

function textOf(name: string, origin?: string): string {
  return origin ? JSON.parse(origin) : name;
}

/** The constants of an enum's body, in order. */
function membersOf(body = ""): { name: string; origin?: string }[] {
  const members = body.matchAll(new RegExp(String.raw`^ +(\w+) = -?\d+,?${ORIGIN}`, "gm"));
  return Array.from(members, ([, name, origin]) => ({ name, origin }));
}

export function declaredInterface(reader: string): object {
  const [, prefix, inputType] = /(\w+)_input_key\([^{]*\{\s*(?:const (\w+))?/.exec(reader) ?? [];
  const own = reader.slice(reader.indexOf(`ESPALIER_${prefix}_FIRMWARE_H`)).replaceAll("\r", "");
  const blocks = Array.from(own.matchAll(/^(?:typedef )?(enum|struct) \{\n([\s\S]*?)^\} ?(\w*);/gm));
  const bodyOf = (type: string): string | undefined => blocks.find(([, , , name]) => name === type)?.[2];
  const sets = blocks.filter(([, , , name]) => name.endsWith("_category")).map(([, , body]) => membersOf(body));
  const places = membersOf(bodyOf(""));
  const struct = Array.from(bodyOf(inputType)?.matchAll(new RegExp(String.raw`^ +(\w+) (\w+);${ORIGIN}`, "gm")) ?? []);

  const inputs = Array.from(own.matchAll(/^ +case (\d+): return (.*\binput\b.*);$/gm), ([, index, key]) => {
    const [, type = inputType, member, origin] = struct[Number(index)] ?? [];
    const place = places[Number(index)];
    const name = member ? textOf(member, origin) : textOf(place?.name.replace(/^\w+?_FEATURE_/, ""), place?.origin);
    if (key.includes("espalier_category_key")) {
      const members = sets.shift() ?? [];
      const stem = members.at(-1)?.name.lastIndexOf("MISSING");
      return { name, categories: members.slice(0, -2).map((each) => textOf(each.name.slice(stem), each.origin)) };
    }
    const constant = / == (\w+) \?/.exec(key)?.[1];
    const sentinel = constant && new RegExp(String.raw`#define ${constant} \(+(-?\d+)( - 1)?`).exec(own);
    return {
      name,
      type: SCALAR_TYPES.find((each) => typeName(TYPES[each]) === type),
      sentinel: sentinel ? Number(sentinel[1]) - (sentinel[2] ? 1 : 0) : undefined,
    };
  });
  const labels = Array.from(own.matchAll(/^ +case \w+: return "(.*)";$/gm), ([, escaped]) => {
    const bytes = escaped.replace(/\\(?:(\d{3})|(.))/g, (_, octal, plain) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : plain,
    );
    return Buffer.from(bytes, "latin1").toString();
  });
  return { inputs, labels, probabilities: own.includes(`${prefix}_probabilities(`) };
}
