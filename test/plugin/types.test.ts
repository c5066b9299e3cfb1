import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch } from "../support/command.ts";

test("each bundler's own types take its plugin", () => {
  const paths = {
    "espalier/plugin": [join(ROOT, "dist/plugin/index.d.ts")],
    vite: [join(ROOT, "node_modules/vite/dist/node/index.d.ts")],
    "*": [join(ROOT, "node_modules/*")],
  };
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "preserve", paths };
  const cwd = scratch({
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "configs.ts": `import espalier from "espalier/plugin";
      export const vite: import("vite").UserConfig = { plugins: [espalier.vite()] };
      export const rollup: import("rollup").RollupOptions = { plugins: [espalier.rollup({ check: true })] };
      export const esbuild: import("esbuild").BuildOptions = { plugins: [espalier.esbuild()] };
      export const webpack: import("webpack").Configuration = { plugins: [espalier.webpack()] };
      // @ts-expect-error
      export const mixed: import("webpack").Configuration = { plugins: [espalier.vite()] };
      // @ts-expect-error
      espalier.vite({ check: "yes" });`,
  });
  const { stdout, status } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], { cwd, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});
