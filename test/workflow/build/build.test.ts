import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { build } from "../../../src/workflow/build/build.ts";
import { watchBuild } from "../../../src/workflow/build/watch.ts";
import { ROOT, scratch } from "../../support/command.ts";
import { project, ROOM_MODEL, roomTable } from "../../support/project.ts";

/** Everything in a folder, with enough to tell whether it was touched. */
const snapshot = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => {
    const { ino, mtimeMs } = statSync(join(folder, name));
    return `${name} ${ino} ${mtimeMs}`;
  });

const trained = async (config) => (await build({ config })).models.map((model) => model.trained);

async function staleText(config) {
  const { stale, models } = await build({ config, check: true });
  expect(stale).toBe(true);
  return models[0].stale.text;
}

/** The project as git would check it out elsewhere. */
function freshClone({ folder }) {
  const clone = scratch();
  cpSync(folder, clone, { recursive: true, filter: (path) => !path.endsWith(".espalier") });
  return { folder: clone, config: join(clone, "espalier.config.json") };
}

describe("skipping", () => {
  test("a second build trains nothing and touches nothing, whatever the files' times", async () => {
    const { config, folder, path } = project();
    expect(await trained(config)).toEqual([true]);
    expect(existsSync(path("src/room.d.ts"))).toBe(true);
    utimesSync(path("room.csv"), 4e9, 4e9);
    const before = snapshot(folder);
    expect(await trained(config)).toEqual([false]);
    expect(snapshot(folder)).toEqual(before);
  });

  test("data of the same size and time, but other content, is trained on", async () => {
    const { config, path, read, write } = project();
    utimesSync(path("room.csv"), 1e9, 1e9);
    await trained(config);
    write("room.csv", read("room.csv").replace("37,4", "37,5"));
    utimesSync(path("room.csv"), 1e9, 1e9);
    expect(await trained(config)).toEqual([true]);
  });

  test("only the model whose options or test file changed is trained, and its unchanged code is not touched", async () => {
    const other = { ...ROOM_MODEL, test: "test.csv", out: "other.js" };
    const { config, path, write } = project([ROOM_MODEL, other], { "test.csv": roomTable(41) });
    await trained(config);
    const { ino } = statSync(path("src/room.js"));
    write("espalier.config.json", JSON.stringify({ models: [{ ...ROOM_MODEL, maxDepth: 3 }, other] }));
    expect(await trained(config)).toEqual([true, false]);
    expect(statSync(path("src/room.js")).ino).toBe(ino);
    write("test.csv", roomTable(42));
    expect(await trained(config)).toEqual([false, true]);
  });

  test("an edited or deleted output is made again, and damaged stamps are only a lost shortcut", async () => {
    const { config, path, read, write } = project();
    await trained(config);
    const [code, types] = [read("src/room.js"), read("src/room.d.ts")];
    write("src/room.js", `${code}// A note.\n`);
    await trained(config);
    rmSync(path("src/room.d.ts"));
    await trained(config);
    expect([read("src/room.js"), read("src/room.d.ts")]).toEqual([code, types]);
    write(".espalier/espalier.config.json", '[["a", 1]]');
    expect(await trained(config)).toEqual([true]);
  });
});

describe("safety", () => {
  test("one failed model leaves every file as it was", async () => {
    const other = { ...ROOM_MODEL, data: "other.csv", out: "other.json" };
    const { config, folder, write } = project([ROOM_MODEL, other], { "other.csv": roomTable(10) });
    await trained(config);
    write("room.csv", roomTable(70));
    write("other.csv", "a,b\n1,2\n");
    const before = snapshot(folder);
    await expect(build({ config })).rejects.toThrow(/model 2.*no column "state"/s);
    expect(snapshot(folder)).toEqual(before);
  });

  test("a file that espalier did not write needs force", async () => {
    const { config, read } = project([ROOM_MODEL], { "src/room.js": "mine" });
    await expect(build({ config })).rejects.toThrow("did not write");
    expect(await staleText(config)).toContain("room.js differs from line 1");
    await build({ config, force: true });
    expect(read("src/room.js")).toContain("predict");
  });
});

describe("check", () => {
  test("passes in a fresh clone, and writes nothing at all", async () => {
    const original = project([{ ...ROOM_MODEL, test: "test.csv" }], { "test.csv": roomTable(41) });
    await trained(original.config);
    const { config, folder } = freshClone(original);
    const before = snapshot(folder);
    expect((await build({ config, check: true })).stale).toBe(false);
    expect(snapshot(folder)).toEqual(before);
  });

  test.each([[["room.json"]], [["room.ts"]]])("prints the rule diff from a stale %s", async (out) => {
    const { config, folder, write } = project([{ ...ROOM_MODEL, out }]);
    await trained(config);
    write("room.csv", roomTable(45));
    const before = snapshot(folder);
    expect(await staleText(config)).toContain("39.5 < light <= 44.5: occupied -> empty");
    expect(snapshot(folder)).toEqual(before);
  });

  test("says what a hand edit did, and what is missing", async () => {
    const { config, path, read, write } = project();
    await trained(config);
    write("src/room.js", read("src/room.js").replace("39.5", "30"));
    rmSync(path("src/room.d.ts"));
    expect(await staleText(config)).toMatch(/room\.js differs from line.*room\.d\.ts is missing.*30 < light <= 39\.5/s);
  });

  test("says what is stale when only probabilities change", async () => {
    const { config, write } = project([{ ...ROOM_MODEL, maxDepth: 1, probabilities: true }]);
    await trained(config);
    write("room.csv", `${roomTable(40)}${"90,1,empty\n".repeat(9)}`);
    expect(await staleText(config)).toMatch(/room\.js differs.*No prediction changes/s);
  });

  test.each(["forest", "boost"])("a %s is built, and compared on its rows with no score", async (ensemble) => {
    const room = project([{ ...ROOM_MODEL, ensemble, trees: 10, threads: 1 }]);
    await trained(room.config);
    expect((await build({ config: freshClone(room).config, check: true })).stale).toBe(false);
    room.write("room.csv", roomTable(60));
    const text = await staleText(room.config);
    expect(text).toMatch(/compared only on the rows.*occupied -> empty/s);
    expect(text).not.toMatch(/accuracy|fixed/);
  });
});

test("a model that retrains from its own last version settles", async () => {
  const [header, ...rows] = readFileSync(join(ROOT, "examples/weather/weather.csv"), "utf8").trimEnd().split("\n");
  const out = ["weather.json", "weather.es5.js"];
  const weather = project([{ data: "weather.csv", target: "weather", maxLeaves: 12, from: "weather.json", out }]);
  for (const count of [400, 440, 1461]) {
    weather.write("weather.csv", [header, ...rows.slice(0, count)].join("\n"));
    expect(await trained(weather.config)).toEqual([true]);
    expect(await trained(weather.config)).toEqual([false]);
    expect((await build({ config: freshClone(weather).config, check: true })).stale).toBe(false);
  }
});

test("watching survives errors, and files that are replaced or not there yet", async () => {
  const { config, path, read, write } = project([{ ...ROOM_MODEL, out: "room.json" }]);
  const outcomes = [];
  onTestFinished(watchBuild({ config }, (outcome) => outcomes.push(outcome)));
  const after = async (change) => {
    outcomes.length = 0;
    change();
    await vi.waitUntil(() => outcomes.length > 0, { timeout: 60_000 });
    return outcomes[0];
  };
  const replace = (name, text) => {
    write("draft", text);
    renameSync(path("draft"), path(name));
  };
  await after(() => {});
  await after(() => replace("room.csv", roomTable(50)));
  expect(read("room.json")).toContain("49.5");
  expect(await after(() => replace("espalier.config.json", "{"))).toBeInstanceOf(Error);
  const models = [{ ...ROOM_MODEL, data: "later.csv", out: "room.json" }];
  expect((await after(() => replace("espalier.config.json", JSON.stringify({ models })))).message).toContain(
    "later.csv",
  );
  await after(() => write("later.csv", roomTable(60)));
  expect(read("room.json")).toContain("59.5");
});
