// Many Rust modules in one program, so that a test compiles once.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { rust } from "../../src/emit/rust/module.ts";
import { simplify } from "../../src/model/simplify.ts";
import { differingRows, referencePredictions } from "../../src/verify/compare.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { readRustModule } from "../../src/verify/rust/module.ts";
import { RUST_PORTS, recordingProtocol, rowProtocol } from "../../src/verify/rust/run.ts";
import { streamPredictions } from "../../src/verify/stream/reference.ts";
import { need, scratch } from "./command.ts";
import { optionsFor } from "./headers.ts";

export function rustText(model, given = {}) {
  const options = optionsFor(model, given);
  return rust.emit(simplify(model, options.probabilities), options).code;
}

/** A module with its cases: `rows`, a stream's `recordings`, or else about 400 probes. */
export function rustFor(model, { rows = undefined, recordings = undefined, ...given } = {}) {
  const module = readRustModule(rustText(model, given), model);
  const cases = recordings
    ? recordings.flatMap((samples, at) =>
        samples.map((row, place) => ({ row, sample: place + 1, repeats: model.labels.length > 0 ? 1 + (at % 3) : 1 })),
      )
    : (rows ?? [...probeRows(model, module.domains, 400)]).map((row) => ({ row }));
  return { ...module, cases };
}

/** Throws what a program says unless it succeeds. */
export function runIn(cwd, program, words = []) {
  const { status, stderr, stdout } = spawnSync(program, words, { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0) throw new Error(stderr.slice(0, 6000));
  return stdout;
}

const filesOf = (all) => Object.fromEntries(all.map(({ text }, at) => [`m${at}.rs`, text]));

/** Throws unless clippy accepts every module, public or not, in a `no_std` crate that forbids unsafe code. */
export function lintRust(context, all) {
  const modules = all.map((_, at) => `${at % 4 > 0 ? "pub " : ""}mod m${at};`);
  const cwd = scratch({ ...filesOf(all), "lib.rs": ["#![no_std]", "#![forbid(unsafe_code)]", ...modules].join("\n") });
  const flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "--error-format=short", "-Dwarnings"];
  runIn(cwd, need(context, "clippy-driver"), [...flags, "lib.rs"]);
}

/** For each module that differs from its model in a debug build, the first such case. */
export function differencesInRust(context, all) {
  const protocols = all.map((module) => (module.window ? recordingProtocol : rowProtocol)(module));
  const sent = protocols.map(({ encode }, at) => encode(all[at].cases));
  const functions = protocols.map(
    ({ serve }, at) => `mod m${at};\nfn serve_${at}(ports: &mut Ports) { use m${at} as model; ${serve} }`,
  );
  const calls = sent.map(
    ({ count }, at) => `for _ in 0..${count} { serve_${at}(ports); }
    ports.1.flush().unwrap();
    println!("{}", ports.1.get_ref().metadata().unwrap().len());`,
  );
  const main = [
    "#![allow(warnings)]",
    RUST_PORTS,
    ...functions,
    "fn main() { let ports = &mut Ports::open();",
    ...calls,
    "}",
  ];
  const rows = Buffer.concat(sent.map(({ bytes }) => bytes));
  const cwd = scratch({ ...filesOf(all), "main.rs": main.join("\n"), rows });
  runIn(cwd, need(context, "rustc"), ["--edition=2021", "--error-format=short", "main.rs"]);
  const ends = [0, ...runIn(cwd, join(cwd, "main")).trim().split("\n").map(Number)];
  const output = readFileSync(join(cwd, "answers"));
  return all.flatMap(({ model, cases, window }, at) => {
    const got = protocols[at].decode(cases, output.subarray(ends[at], ends[at + 1]));
    const wanted = window
      ? streamPredictions(model, cases)
      : referencePredictions(
          model,
          cases.map(({ row }) => row),
        );
    const first = differingRows(model, wanted, got).slice(0, 1);
    return first.map((row) => `m${at} on ${cases[row].row}: ${got.values[row]}, not ${wanted.values[row]}`);
  });
}
