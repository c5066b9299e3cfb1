// Training with each of the larger options, by command and by library, on an hourly machine log at three sizes.

import { readTable, train } from "../../../dist/index.js";
import { seededRandom } from "../../../dist/random.js";
import { fastest, show, timeCommand } from "../harness.mjs";
import { saveLines } from "../rows.mjs";

const SIZES = [1000, 10_000, 100_000];
const SENSORS = { ignore: ["time", "site", "cost"] };

/** Each case's flags, and the same as library options. */
const CASES = [
  ["", {}],
  ["--derive power=torque*speed", { derive: ["power=torque*speed"] }],
  ["--keep time", { keep: ["time"] }],
  ["--rule heat>95->fault", { rule: ["heat>95->fault"] }],
  ["--monotone torque=down", { monotone: { torque: "down" } }],
  ["--terms 3", { terms: 3 }],
  ["--ensemble auto --max-bytes 2048 --format c", { ensemble: "auto", maxBytes: 2048, format: "c" }],
  ["--window 8 --ignore time,site,cost", { window: 8, ...SENSORS }],
];

function machineLog(rows) {
  const random = seededRandom(rows);
  let load = 0.5;
  const lines = Array.from({ length: rows }, (_, row) => {
    load = 0.95 * load + 0.05 * random();
    const [torque, speed, heat] = [60 * load + 9 * random(), 1500 + 300 * random(), 100 * random()];
    const time = new Date(Date.UTC(2010, 0, 1, row)).toISOString();
    const fault = torque * speed + 6000 * random() > 62_000 || heat > 95;
    const cells = [torque, speed, heat].map((value) => value.toFixed(1));
    const cost = `$${(90 * random()).toFixed(2)}`;
    return [time, `site ${Math.floor(9 * random())}`, cost, ...cells, fault ? "fault" : "ok"].join();
  });
  return saveLines(`log-${rows}`, "time,site,cost,torque,speed,heat,state", lines);
}

export async function run() {
  const paths = SIZES.map(machineLog);
  const tables = await Promise.all(paths.map((path) => readTable(path)));
  const records = [];
  for (const [flags, options] of CASES) {
    const record = { flags };
    const words = ["--target", "state", ...(flags ? flags.split(" ") : []), "--out", "model.h", "--force"];
    for (const [at, rows] of SIZES.entries()) {
      const { seconds, megabytes } = timeCommand(["train", paths[at], ...words]);
      const call = await fastest(() => train(tables[at], { target: "state", ...options }), { budget: 0.5 });
      record[`${rows} rows`] = `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB / ${call.toPrecision(2)} s`;
    }
    records.push(record);
  }
  show("The command's time and memory / the library's time", records);
}
