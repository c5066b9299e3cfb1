// Running a Rust module with rustc. Rows and answers are the bytes that C takes and gives.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Api, access, type Field } from "../../emit/rust/api.ts";
import { typeName } from "../../emit/rust/syntax.ts";
import type { Runner } from "../runner.ts";
import { decodeAnswers, decodeSamples, encodeRecordings, encodeRows, type Protocol, type Wire } from "../wire.ts";
import type { RustModule } from "./module.ts";

/** How a program takes rows and gives answers. Its `main` calls each `serve` with the two files. */
export const RUST_PORTS = `use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
pub struct Ports(BufReader<File>, BufWriter<File>);
impl Ports {
    fn open() -> Self {
        Self(BufReader::new(File::open("rows").unwrap()), BufWriter::new(File::create("answers").unwrap()))
    }
    fn get<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }
    fn put(&mut self, bytes: &[u8]) {
        self.1.write_all(bytes).unwrap();
    }
}`;

/** A label is sent as its place. */
function wireOf({ api, real, probabilities }: RustModule): Wire {
  return { api: { fields: api.fields, labels: api.labels.map((_, value) => ({ value })) }, real, probabilities };
}

function readField({ type, enumName, members, place }: Field): string {
  if (type.name === "bool") return "ports.get() != [0]";
  const value = `${typeName(type)}::from_le_bytes(ports.get())`;
  if (!members || place) return value;
  return `[${members.map((member) => `model::${enumName}::${member}`).join(", ")}][${value} as usize]`;
}

function readInput({ array, fields, inputType }: Api): string {
  if (!array)
    return `model::${inputType} { ${fields.map((field) => `${field.name}: ${readField(field)}`).join(", ")} }`;
  const stores = fields.map((field) => `${access(field).replace("[", "[model::")} = ${readField(field)};`);
  return `{ let mut input: model::Input = [Default::default(); ${fields.length}]; ${stores.join(" ")} input }`;
}

function putAnswer({ real }: RustModule): string {
  const value = real ? "answer" : "(model::LABELS.iter().position(|&label| label == answer).unwrap() as i64)";
  return `ports.put(&${value}.to_le_bytes());`;
}

/** `serve` is the body of a function that takes one row to `predict`. */
export function rowProtocol(module: RustModule): Protocol {
  const wire = wireOf(module);
  return {
    serve: `let input = ${readInput(module.api)};
    let answer = model::predict(&input);
    ${putAnswer(module)}
    ${module.probabilities ? "for share in model::probabilities(&input) { ports.put(&share.to_le_bytes()); }" : ""}`,
    encode: (cases) =>
      encodeRows(
        wire,
        cases.map(({ row }) => row),
      ),
    decode: (cases, bytes) =>
      decodeAnswers(
        wire,
        cases.map(({ row }) => row),
        bytes,
      ),
  };
}

/** `serve` is the body of a function that takes one recording to `Stream::push`. */
export function recordingProtocol(module: RustModule): Protocol {
  const wire = wireOf(module);
  const { real } = module;
  return {
    serve: `let [length, repeats] = [(); 2].map(|_| u32::from_le_bytes(ports.get()));
    let mut stream = model::Stream::new();
    ${real ? "" : "let mut debouncer = model::Debouncer::default();"}
    for _ in 0..length {
        let pushed = stream.push(&${readInput(module.api)});
        ports.put(&[pushed.is_some().into()]);
        let answer = pushed${real ? ".unwrap_or(0.0)" : ".map_or(model::LABELS[0], |label| debouncer.push(label, repeats as u8))"};
        ${putAnswer(module)}
    }`,
    encode: (samples) => encodeRecordings(wire, samples),
    decode: (samples, bytes) => decodeSamples(wire, samples, bytes),
  };
}

/** Compiles the module as it stands, once. It is a debug build, so an overflow is a failure. */
export function rustRunner({ text }: RustModule, { serve, encode, decode }: Protocol): Runner {
  const main = `#![allow(warnings)]
mod model;
${RUST_PORTS}
fn main() {
    let ports = &mut Ports::open();
    for _ in 0..std::env::args().nth(1).unwrap().parse::<u64>().unwrap() {
    ${serve}
    }
    ports.1.flush().unwrap();
}
`;
  return {
    engines: ["rustc"],
    async load(folder, cases) {
      const { count, bytes } = encode(cases);
      await folder.write({ "model.rs": text, "main.rs": main, rows: bytes });
      return async (compiler) => {
        const program = join(folder.path, "main.exe");
        const compile = ["--edition=2021", "--error-format=short", "main.rs", "-o", program];
        if (!existsSync(program) && (await folder.run(compiler, compile)) === undefined) return undefined;
        await folder.run(program, [String(count)]);
        return decode(cases, Buffer.from(await folder.read("answers")));
      };
    },
  };
}
