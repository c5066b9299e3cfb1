// From recordings to firmware, against features by hand and scikit-learn: scores on held-out subjects, flash, cycles and time.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { evaluate, loadModel, readTable, summarise } from "../../../dist/index.js";
import { measureSource } from "../../../dist/verify/c/measure.js";
import { BOARDS, buildFirmware, runFirmware } from "../../support/chips.mjs";
import { mean, peer, SCRATCH, show, timeCommand } from "../harness.mjs";

const MOTION = ["ax", "ay", "az", "gx", "gy", "gz"];
/** Channels are `i16`, and `wide` ones `i32`. */
const RECORDINGS = [
  { name: "watch_tug", window: 64, channels: MOTION },
  { name: "cwru", window: 1024, channels: ["de", "fe"] },
  { name: "st_yoga", window: 64, channels: MOTION, wide: ["gx", "gy", "gz"] },
];
const BOOSTING = "--ensemble boost --max-bytes 4096 --max-ram 256 --optimize size".split(" ");
const TREE = ["--max-leaves", "32"];
const SETTINGS = {
  "boosting in 4,096 bytes": { words: BOOSTING, rival: "forest" },
  "a tree of 32 leaves": { words: TREE, rival: "tree" },
  "a tree of 32 leaves in 256 bytes of state": { words: [...TREE, "--max-ram", "256"], rival: "tree" },
};
const TIMED_SAMPLES = 4096;
const MANY_SAMPLES = 1_000_000;

const subjectOf = (line) => line.slice(0, line.indexOf(","));

function save(name, header, lines) {
  const path = join(SCRATCH, name);
  writeFileSync(path, `${header}\n${lines.join("\n")}\n`);
  return path;
}

/** Every third of the sorted subjects is held out, from the second. */
function split({ name, header, lines }) {
  const held = new Set([...new Set(lines.map(subjectOf))].sort().filter((_, at) => at % 3 === 1));
  const [train, test] = [false, true].map((out) => lines.filter((line) => held.has(subjectOf(line)) === out));
  return { train: save(`${name}-train.csv`, header, train), test: save(`${name}-test.csv`, header, test) };
}

function command(path, { window, wide = [] }, words) {
  const columns = ["--target", "label", "--group", "subject", "--window", `${window}`];
  const types = ["i16", ...wide.map((name) => `${name}=i32`)].flatMap((type) => ["--type", type]);
  return ["train", path, ...columns, ...types, ...words, "--out", "model.h", "--force"];
}

/** The flash of push and reset on a Cortex-M0, and the mean cycles of a push on an ATmega328P, answers included. */
async function measure({ header, lines, channels }, text) {
  const entries = `#include "model.h"
__attribute__((noinline, noclone)) int push(model_state *state, const model_input *sample, model_label *answer) {
  return model_push(state, sample, answer);
}
void reset(model_state *state) { model_reset(state); }`;
  const { flash } = await measureSource({ "model.h": text }, entries, ["push", "reset"], "cortex-m0");
  const source = `${BOARDS.atmega328p.ports}${entries}
int main(void) {
  model_state state;
  model_input sample;
  model_label answer;
  int32_t reading;
  reset(&state);
  for (int at = 0; at < ${TIMED_SAMPLES}; at++) {
    ${channels.map((name) => `get(&reading, 4); sample.${name} = reading;`).join(" ")}
    if (push(&state, &sample, &answer)) put(&answer, 1);
  }
  stop();
}`;
  const places = channels.map((name) => header.split(",").indexOf(name));
  const samples = lines.slice(0, TIMED_SAMPLES).flatMap((line) => places.map((at) => Number(line.split(",")[at])));
  const input = new Uint8Array(Int32Array.from(samples).buffer);
  const { calls } = runFirmware(buildFirmware("atmega328p", SCRATCH, source), input, "push");
  return { flash, cycles: mean(calls.map(({ cycles }) => cycles)) };
}

async function score(recording, { train, test }, words) {
  const { cpu } = timeCommand([...command(train, recording, words), "--test", "none", "--out", "model.json"]);
  const model = await loadModel(join(SCRATCH, "model.json"));
  const { accuracy, rows } = evaluate(model, await readTable(test));
  const { reads, stateBytes, trees } = summarise(model);
  const costs = await measure(recording, readFileSync(join(SCRATCH, "model.h"), "utf8"));
  return {
    espalier: 100 * accuracy,
    windows: rows,
    trees,
    statistics: reads.length,
    state: stateBytes,
    ...costs,
    cpu,
  };
}

/** The recording is repeated under new subjects. Each repeat is offset by 1, so that no window is a copy. */
function timeMany(recording) {
  const { header, lines, channels, window } = recording;
  const places = channels.map((name) => header.split(",").indexOf(name));
  const many = Array.from({ length: MANY_SAMPLES }, (_, at) => {
    const repeat = Math.floor(at / lines.length);
    const cells = lines[at % lines.length].split(",");
    for (const place of places) cells[place] = Number(cells[place]) + repeat;
    return `r${repeat}${cells.join(",")}`;
  });
  const train = save("many.csv", header, many);
  const ours = (tool, words) => ({ tool, ...timeCommand(command(train, recording, words)) });
  const start = performance.now();
  const rival = peer("streams.py", { train, channels, window });
  show("1,000,000 samples of six channels", [
    { tool: "the peer's forest", seconds: (performance.now() - start) / 1000, ...rival },
    ours("a tree, by default", []),
  ]);
}

export async function run({ folder, only }) {
  const recordings = RECORDINGS.flatMap((recording) => {
    const path = join(folder, `../streams/${recording.name}.csv.gz`);
    if (!existsSync(path) || (only && !only.includes(recording.name))) return [];
    const [header, ...lines] = gunzipSync(readFileSync(path)).toString().trimEnd().split(/\r?\n/);
    return { ...recording, header, lines };
  });
  if (recordings.length === 0) return;
  const splits = recordings.map(split);
  const peers = recordings.map(({ channels, window }, at) => peer("streams.py", { ...splits[at], channels, window }));
  show(
    "The peer",
    peers.map((result, at) => ({ recording: recordings[at].name, ...result })),
  );
  for (const [title, { words, rival }] of Object.entries(SETTINGS)) {
    const records = [];
    for (const [at, recording] of recordings.entries()) {
      const ours = await score(recording, splits[at], words);
      records.push({ recording: recording.name, peer: 100 * peers[at][rival], ...ours });
    }
    const [theirs, ours] = ["peer", "espalier"].map((key) => mean(records.map((record) => record[key])).toFixed(1));
    show(`${title}: ${ours} on the mean, against ${theirs} for the peer's ${rival}`, records);
  }
  const long = recordings.find(({ name }) => name === "watch_tug");
  if (long) timeMany(long);
}
