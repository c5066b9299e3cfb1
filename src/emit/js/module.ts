// TypeScript, ES and CommonJS modules. ts-morph builds all that they export. Internal functions, of which an
// ensemble can have a million lines, follow as text: ts-morph would keep a syntax tree of them.

import type { Model } from "../../model/model.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { type Exports, printExports } from "./exports.ts";
import { declarationText, exportedNames, writeProgram } from "./program.ts";
import { writeTypes } from "./types.ts";

type ModuleKind = Exclude<Exports["kind"], "declarations">;

const HEADING = `// ${BANNER}\n\n`;

/** A module's exports, and the text that goes before and after them. */
function layOut(
  model: Model,
  options: EmitOptions,
  kind: ModuleKind,
): { before: string; exports: Exports; after: string } {
  const program = writeProgram(model, options, "module", kind !== "typescript");
  const { constants, routines, internals } = program;
  const exports = { kind, types: writeTypes(model, options), constants, routines };
  const after = internals.map((each) => `\n${declarationText(each, "const", kind === "typescript")}`).join("");
  if (kind !== "commonjs") return { before: HEADING, exports, after };
  const exporting = `\nmodule.exports = { ${exportedNames(program).join(", ")} };\n`;
  return { before: `${HEADING}"use strict";\n\n`, exports, after: exporting + after };
}

const STAND_IN = "  return;\n";
const MOST_REMEMBERED = 1000;
const frameBytes = new Map<string, number>();

/** A search asks the size of many trees that differ only in their bodies, so the size of the rest is remembered. */
function exportBytes(exports: Exports): number {
  const frame = { ...exports, routines: exports.routines.map((routine) => ({ ...routine, body: STAND_IN })) };
  const key = JSON.stringify(frame);
  const bytes = frameBytes.get(key) ?? Buffer.byteLength(printExports(frame));
  if (frameBytes.size === MOST_REMEMBERED) frameBytes.clear();
  frameBytes.set(key, bytes);
  return exports.routines.reduce((sum, { body }) => sum + Buffer.byteLength(body) - STAND_IN.length, bytes);
}

export function moduleTarget(kind: ModuleKind): Target {
  return {
    emit(model, options) {
      const { before, exports, after } = layOut(model, options, kind);
      const code = before + printExports(exports) + after;
      return kind === "typescript"
        ? { code }
        : { code, types: HEADING + printExports({ ...exports, kind: "declarations" }) };
    },
    bytes(model, options) {
      const { before, exports, after } = layOut(model, options, kind);
      return Buffer.byteLength(before + after) + exportBytes(exports);
    },
  };
}
