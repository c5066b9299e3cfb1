// Loading the whole of ts-morph, which takes longer than most trees take to train, so only code that needs it asks for it.

import { createRequire } from "node:module";

/** `require` takes half as long as `import`. */
export function loadMorph(): typeof import("ts-morph") {
  return createRequire(import.meta.url)("ts-morph");
}
