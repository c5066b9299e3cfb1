import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BOARDS, buildFirmware, runFirmware } from "../support/chips.mjs";
import { espalier, need, ROOT, scratch } from "../support/command.ts";
import { STRICT } from "../support/headers.ts";

const EXAMPLE = join(ROOT, "examples/bare-metal");
const read = (name, folder = EXAMPLE) => readFileSync(join(folder, name), "utf8");

const [first, second] = ["first", "second"].map((name) => read(`generated/${name}.firmware.json`).trim());
const FREEZING_AND_WET = "80 10 -20 50";

const CONVERSATION = [
  [FREEZING_AND_WET, "no model"],
  [first, "ok"],
  [FREEZING_AND_WET, "rain"],
  [second.slice(0, -20), "truncated"],
  [second.replace("wind", "gust"), "wrong interface"],
  [FREEZING_AND_WET, "rain"],
  [second, "ok"],
  [FREEZING_AND_WET, "snow"],
];
const [sent, replies] = [0, 1].map((side) => CONVERSATION.map((pair) => `${pair[side]}\n`).join(""));

test.for(["atmega328p", "cortex-m0"])("the station swaps models on an emulated %s", (chip, context) => {
  need(context, `${BOARDS[chip].tools}gcc`);
  const board = `${BOARDS[chip].ports}
#include "main.c"
void board_start(void) {}
char board_read(void) { char byte; get(&byte, 1); if (!byte) stop(); return byte; }
void board_write(char byte) { put(&byte, 1); }
`;
  const image = buildFirmware(chip, scratch(), board, { flags: [...STRICT, `-I${EXAMPLE}`] });
  expect(runFirmware(image, Buffer.from(`${sent}\0`)).output.toString()).toBe(replies);
});

test("the station runs on a host, and builds with the Uno's serial port", (context) => {
  const program = join(scratch(), "station");
  const build = (compiler, ...words) =>
    execFileSync(need(context, compiler), ["-std=c99", ...STRICT, "main.c", ...words, "-o", program], { cwd: EXAMPLE });
  build("gcc", "board-host.c");
  expect(execFileSync(program, { input: sent, encoding: "utf8" })).toBe(replies);
  build("avr-gcc", "board-atmega328p.c", "-Os", "-mmcu=atmega328p");
});

test("the generated files are what the README's commands make", () => {
  const folder = scratch({ "weather/weather.csv": read("../weather/weather.csv") });
  const cwd = join(folder, "bare-metal");
  cpSync(EXAMPLE, cwd, { recursive: true });
  rmSync(join(cwd, "generated"), { recursive: true });
  for (const [words] of read("README.md").matchAll(/(?<=^espalier ).*/gm)) espalier(cwd, words);
  const contents = (root) =>
    readdirSync(join(root, "generated")).map((name) => [name, read(`generated/${name}`, root)]);
  expect(contents(cwd)).toEqual(contents(EXAMPLE));
});
