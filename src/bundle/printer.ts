// ts-morph's printer as a module of its own. It is a fiftieth of ts-morph, and loads in a few milliseconds.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { slice } from "./slice.ts";

const EXPORTS = ["printStructure", "StructureKind", "VariableDeclarationKind"];

/** Printing needs these parts of the compiler only for rare text, such as a name that is not in ASCII. */
const COMPILER = ["ts", "SyntaxKind"];

export const MORPH = createRequire(import.meta.url).resolve("ts-morph");
export const MORPH_COMMON = createRequire(MORPH).resolve("@ts-morph/common");

/** The module's source. Whatever belongs to the compiler is taken from the installed ts-morph, when it is first used. */
export function printerSource(): string {
  const morph = slice(readFileSync(MORPH, "utf8"), EXPORTS, ["common"]);
  const shared = morph.uses.filter((name) => !COMPILER.includes(name));
  const common = slice(readFileSync(MORPH_COMMON, "utf8"), shared, ["ts__namespace"]);
  const printers = morph.code.replace(/^(const \w+ = )(common\.ts\..*);$/gm, "$1deferred(() => $2);");
  return `
    import { createRequire } from "node:module";

    function deferred(make) {
      let made;
      return new Proxy({}, { get: (_, key) => (made ??= make())[key] });
    }
    function installed(name) {
      return deferred(() => createRequire(import.meta.url)("ts-morph")[name]);
    }

    const common = { ${COMPILER.map((name) => `${name}: installed("${name}")`)} };
    ((exports, ts__namespace) => { ${common.code}\n})(common, common.ts);

    const morph = {};
    ((exports) => { ${printers}\n})(morph);
    export const { ${EXPORTS} } = morph;`;
}
