import { existsSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import * as esbuild from "esbuild";
import * as rollup from "rollup";
import * as vite from "vite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import webpack from "webpack";
import espalier from "../../src/plugin/index.ts";
import { scratch } from "../support/command.ts";
import { project, ROOM_MODEL, roomTable } from "../support/project.ts";

const warnings = vi.spyOn(console, "warn").mockImplementation(() => {});

const app = (data = ROOM_MODEL.data) =>
  project([{ ...ROOM_MODEL, data }], {
    "main.js": 'import { predict } from "./src/room.js";\nglobalThis.answer = predict({ light: 50 });\n',
  });

function answerOf({ read }) {
  const scope = {};
  runInNewContext(read("dist/main.js"), scope);
  return scope.answer;
}

const viteConfig = ({ folder }, options, watch?) => ({
  root: folder,
  configFile: false,
  logLevel: "silent",
  plugins: [espalier.vite(options)],
  build: { watch, lib: { entry: "main.js", formats: ["iife"], name: "app", fileName: () => "main.js" } },
});
const rollupConfig = ({ path, config }, options) => ({
  input: path("main.js"),
  plugins: [espalier.rollup({ config, ...options })],
  output: { file: path("dist/main.js"), format: "iife" },
});
const esbuildConfig = ({ folder }, options) => ({
  absWorkingDir: folder,
  entryPoints: ["main.js"],
  outdir: "dist",
  bundle: true,
  logLevel: "silent",
  plugins: [espalier.esbuild(options)],
});
const webpackConfig = ({ folder, path }, options) => ({
  context: folder,
  entry: "./main.js",
  mode: "none",
  output: { path: path("dist") },
  plugins: [espalier.webpack(options)],
});

/** Each bundles once, or starts watching and gives back the way to stop. */
const BUNDLERS = {
  Vite: {
    bundle: (site, options) => vite.build(viteConfig(site, options)),
    async watch(site) {
      const watcher = await vite.build(viteConfig(site, {}, {}));
      return () => watcher.close();
    },
  },
  Rollup: {
    async bundle(site, options) {
      const config = rollupConfig(site, options);
      await (await rollup.rollup(config)).write(config.output);
    },
    watch(site) {
      const watcher = rollup.watch(rollupConfig(site, {}));
      return () => watcher.close();
    },
  },
  esbuild: {
    bundle: async (site, options) => expect((await esbuild.build(esbuildConfig(site, options))).warnings).toEqual([]),
    async watch(site) {
      const context = await esbuild.context(esbuildConfig(site, {}));
      await context.watch();
      return () => context.dispose();
    },
  },
  webpack: {
    async bundle(site, options) {
      const [error] = (await promisify(webpack)(webpackConfig(site, options))).compilation.errors;
      if (error) throw error;
    },
    watch(site) {
      const watcher = webpack(webpackConfig(site, {})).watch({}, () => {});
      return () => new Promise((closed) => watcher.close(closed));
    },
  },
};

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

/** A watcher may start a moment after its first bundle is written, so the change is made until it is seen. */
function changeUntil(site, table, check) {
  return vi.waitFor(
    () => {
      site.write("room.csv", table);
      return check();
    },
    { timeout: 60_000, interval: 700 },
  );
}

describe.each(Object.entries(BUNDLERS))("%s", (_name, { bundle, watch }) => {
  test("bundles a predictor that did not exist, and fails on stale output or bad data", async () => {
    const site = app();
    await bundle(site);
    expect(answerOf(site)).toBe("occupied");
    expect(warnings).toHaveBeenCalledWith(expect.stringMatching(/^espalier: wrote .*room\.js$/));
    site.write("room.csv", roomTable(60));
    await expect(bundle(site, { check: true })).rejects.toThrow(/39.5 < light <= 59.5.*: occupied -> empty/);
    await bundle(site);
    expect(answerOf(site)).toBe("empty");
    site.write("room.csv", "a,b\n1,2\n");
    await expect(bundle(site)).rejects.toThrow('no column "state"');
  });

  test("while watching, recovers from bad data and follows the table", async () => {
    const site = app();
    site.write("room.csv", "a,b\n1,2\n");
    onTestFinished(await watch(site));
    await pause(300);
    await changeUntil(site, roomTable(40), () => expect(answerOf(site)).toBe("occupied"));
    await changeUntil(site, roomTable(60), () => expect(answerOf(site)).toBe("empty"));
  });

  test("while watching, follows a table that is deleted and written again", async () => {
    const site = app();
    onTestFinished(await watch(site));
    await changeUntil(site, roomTable(60), () => expect(answerOf(site)).toBe("empty"));
    for (const [gap, threshold, answer] of [
      [1000, 40, "occupied"],
      [0, 60, "empty"],
    ]) {
      rmSync(site.path("room.csv"));
      if (gap) await pause(gap);
      site.write("room.csv", roomTable(threshold));
      await eventually(() => expect(answerOf(site)).toBe(answer));
    }
  });

  test("while watching, follows the files that a wildcard matches", async () => {
    const site = app("*.csv");
    onTestFinished(await watch(site));
    await eventually(() => expect(answerOf(site)).toBe("occupied"));
    for (const name of ["a.csv", "b.csv"]) site.write(name, roomTable(60));
    await eventually(() => expect(answerOf(site)).toBe("empty"));
    for (const name of ["a.csv", "b.csv"]) rmSync(site.path(name));
    await eventually(() => expect(answerOf(site)).toBe("occupied"));
  });
});

test("Vite's dev server builds at its start and when a table changes or is added", async () => {
  const site = app("*.csv");
  const server = await vite.createServer({ ...viteConfig(site), server: { middlewareMode: true, ws: false } });
  onTestFinished(() => server.close());
  const served = async () => (await server.transformRequest("/src/room.js")).code;
  await eventually(() => expect(existsSync(site.path("src/room.js"))).toBe(true));
  expect(await served()).toContain("39.5");
  await changeUntil(site, roomTable(60), async () => expect(await served()).toContain("59.5"));
  for (const name of ["a.csv", "b.csv"]) site.write(name, roomTable(80));
  await eventually(async () => expect(await served()).toContain("79.5"));
});

test("Vite's dev server follows a table outside its root that is deleted and written again", async () => {
  const table = `../${basename(scratch({ "room.csv": roomTable(40) }))}/room.csv`;
  const site = app(table);
  const server = await vite.createServer({ ...viteConfig(site), server: { middlewareMode: true, ws: false } });
  onTestFinished(() => server.close());
  await eventually(() => expect(site.read("src/room.js")).toContain("39.5"));
  await pause(300);
  rmSync(site.path(table));
  await pause(1000);
  site.write(table, roomTable(60));
  await eventually(() => expect(site.read("src/room.js")).toContain("59.5"));
});
