import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { espalier, ROOT, scratch } from "../../support/command.ts";

const read = (...parts) => readFileSync(join(...parts), "utf8");
const weather = () => scratch({ "weather.csv": read(ROOT, "examples/weather/weather.csv") });
const TRAIN = "train weather.csv --target weather";

test("the main job prints an honest summary, and writes the committed example", () => {
  const folder = weather();
  const { status, stdout, stderr } = espalier(folder, `${TRAIN} --out weather.ts --out weather.json`);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /5 classes.*1,461 rows[\s\S]*accuracy +8\d\.\d% on 292 held-out rows, in blocks\s+baseline +43\.8%[\s\S]*<- chosen/,
  );
  expect(stderr).toMatch(/Left out "date"/);
  for (const file of ["weather.ts", "weather.json"])
    expect(read(folder, file)).toBe(read(ROOT, "examples/weather/generated", file));
});

test("--json prints one object and nothing else", () => {
  const { stdout } = espalier(weather(), `${TRAIN} --max-depth 2 --effort 0 --prune none --test none --json`);
  expect(JSON.parse(stdout)).toMatchObject({
    task: "classification",
    rows: 1461,
    features: ["precipitation", "temp_max", "temp_min", "wind"],
    leaves: 4,
    depth: 2,
  });
});

test("flags that take lists and pairs reach the library as it spells them", () => {
  const folder = weather();
  const flags =
    "--ignore wind,temp_max --class-weight snow=3,fog=2 --class-weight sun=0.5 --cuts temp_min=-1,0.5 --step precipitation=0.5";
  espalier(
    folder,
    `${TRAIN} ${flags} --grid min-leaf=1,5,criterion=gini --grid max-depth=2,none --effort 0 --test 0.3 --out m.json`,
  );
  expect(JSON.parse(read(folder, "m.json")).training.settings).toEqual({
    ignore: ["wind", "temp_max"],
    classWeight: { snow: 3, fog: 2, sun: 0.5 },
    cuts: { temp_min: [-1, 0.5] },
    step: { precipitation: 0.5 },
    grid: { minLeaf: [1, 5], criterion: ["gini"], maxDepth: [2, "none"] },
    effort: 0,
    test: 0.3,
  });
});

test.each([
  ["train weather.csv --target wether", /Did you mean "weather"/],
  ["train nothing.csv --target weather", /nothing\.csv/],
  [`${TRAIN} --max-depth four`, /--max-depth takes a number, not "four"/],
  [`${TRAIN} --prune yes`, /--prune takes cv\|holdout\|none\|ALPHA/],
  [`${TRAIN} --test 20`, /--test takes/],
  [`${TRAIN} --max-dept 3`, /Did you mean --max-depth/],
  [`${TRAIN} --out weather.csv --format model --force`, /not even --force/],
  [`${TRAIN} --out weather.csv --format ts`, /--force/],
])("`%s` exits with 2, says why, and writes nothing", (words, message) => {
  const folder = weather();
  const { status, stdout, stderr } = espalier(folder, `${words} --out m.json`);
  expect([status, stdout, existsSync(join(folder, "m.json"))]).toEqual([2, "", false]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test.each(["entropy", "gain-ratio"])(
  "%s with a branch per category gives the textbook's five leaves for play-tennis",
  (criterion) => {
    const folder = scratch({ "t.csv": read(ROOT, "examples/play-tennis/play-tennis.csv") });
    espalier(
      folder,
      `train t.csv --target play --criterion ${criterion} --categories multiway --effort 0 --prune none --test none --out t.json`,
    );
    const nodes = JSON.parse(read(folder, "t.json")).trees[0].nodes.map(
      (node) => node.label ?? `${node.if} ${node.in}`,
    );
    expect(nodes).toEqual([
      "outlook overcast",
      "yes",
      "outlook rain",
      "windy false",
      "yes",
      "no",
      "humidity high",
      "no",
      "yes",
    ]);
    const gains = espalier(folder, "explain t.json --data t.csv --gains").stdout;
    expect(gains).toMatch(
      /0\.9403[\s\S]*outlook +0\.2467 +0\.1564\s+humidity +0\.1518[\s\S]*windy +0\.0481[\s\S]*temperature +0\.0292/,
    );
  },
);
