import { createRequire } from "node:module";

/** ts-morph is slow to load, so only code that needs it asks for it. `require` takes half as long as `import`. */
export function loadMorph(): typeof import("ts-morph") {
  return createRequire(import.meta.url)("ts-morph");
}
