// Loads the bundled command's chunks. They are AMD modules, since Node 20 can cache the compiled code only of a script.

import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

export type Compile = (source: Buffer, filename: string) => Script;

type Exports = Record<string, unknown>;
type Factory = (...imports: unknown[]) => void;

export function compile(source: Buffer, filename: string, cachedData?: Buffer): Script {
  return new Script(source.toString(), { filename, cachedData });
}

/** Gives a function that loads `./CHUNK`, or a package, once. This file runs as CommonJS, from the top of `dist`. */
export function chunkLoader(compileChunk: Compile = compile): (id: string) => Promise<Exports> {
  const loaded = new Map<string, Promise<Exports>>();
  const url = pathToFileURL(__filename).href;

  async function evaluate(id: string): Promise<Exports> {
    const filename = join(__dirname, "chunks", `${id}.js`);
    const exports = {};
    const given: Exports = {
      exports,
      require: ([id]: string[], resolve: () => void, reject: () => void) => load(id).then(resolve, reject),
    };
    const define = async (...parts: [Factory] | [string[], Factory]): Promise<void> => {
      const [ids, factory] = parts.length === 2 ? parts : [[], parts[0]];
      factory(...(await Promise.all(ids.map((id) => given[id] ?? load(id)))));
    };
    await compileChunk(readFileSync(filename), filename).runInThisContext()(define, url);
    return exports;
  }

  function load(id: string): Promise<Exports> {
    const module =
      loaded.get(id) ??
      (id.startsWith("./") ? evaluate(id) : isBuiltin(id) ? Promise.resolve(require(id)) : import(id));
    loaded.set(id, module);
    return module;
  }
  return load;
}
