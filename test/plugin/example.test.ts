import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { runInNewContext } from "node:vm";
import { createWindow } from "domino";
import { expect, test } from "vitest";
import { espalier, ROOT, scratch } from "../support/command.ts";

const EXAMPLE = join(ROOT, "examples/vite-app");

/** The example as installed, before anything is generated. */
function installed() {
  const folder = scratch();
  const app = join(folder, "vite-app");
  const filter = (path) => !["generated", "node_modules", "dist", ".espalier"].includes(basename(path));
  cpSync(EXAMPLE, app, { recursive: true, filter });
  cpSync(join(ROOT, "examples/weather"), join(folder, "weather"), { recursive: true, filter });
  mkdirSync(join(app, "node_modules"));
  symlinkSync(ROOT, join(app, "node_modules/espalier"));
  for (const name of ["vite", "esbuild"])
    symlinkSync(join(ROOT, "node_modules", name), join(app, "node_modules", name));
  return app;
}

test("the example's generated files are up to date (run espalier build there)", () => {
  expect(espalier(EXAMPLE, "build --check")).toMatchObject({ status: 0, stdout: "Every output is up to date.\n" });
});

test.each([
  ["Vite", ["node_modules/vite/bin/vite.js", "build"]],
  ["esbuild", ["esbuild.js"]],
])("the example builds with %s into a bundle that runs and holds only the predictor", (_name, words) => {
  const app = installed();
  execFileSync(process.execPath, words, { cwd: app, stdio: "pipe" });
  const scripts = readdirSync(join(app, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"));
  expect(scripts).toHaveLength(1);
  const bundle = readFileSync(join(app, "dist", scripts[0]), "utf8");
  expect(bundle).not.toMatch(/espalier|\bimport\b|\brequire\b/i);
  expect(bundle.length).toBeLessThan(2500);

  const { document, Event } = createWindow(readFileSync(join(app, "index.html"), "utf8"));
  // Vite watches for links to preload, of which this page has none.
  const MutationObserver = class {
    observe() {}
  };
  runInNewContext(bundle, { document, MutationObserver });
  expect(document.querySelector("output").textContent).toBe("sun");
  document.getElementById("precipitation").value = "20";
  document.dispatchEvent(new Event("input"));
  expect(document.querySelector("output").textContent).toBe("rain");
});
