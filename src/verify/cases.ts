// The cases that are made for a generated file.

import { missingWords } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { fileProbes } from "./file-probes.ts";
import { probeCount, probeRows } from "./probes.ts";
import { type Case, caseMaker, heldAs, type Words } from "./readings.ts";
import type { Subject } from "./subject.ts";

function wordsFor({ inputs }: Model, { named }: Subject): Words {
  return inputs.map((input) => (named && input.kind === "category" ? missingWords(input) : []));
}

/** How many cases `modelCases` has to choose from. */
export function modelCaseCount(model: Model, subject: Subject): number {
  return probeCount(model, subject.domains, wordsFor(model, subject));
}

/** About `limit` cases at the most, which follow from the model and the file's interface alone. */
export function* modelCases(model: Model, subject: Subject, limit: number): Generator<Case> {
  const words = wordsFor(model, subject);
  const caseOf = caseMaker(model, words);
  for (const probe of probeRows(model, subject.domains, limit, words)) yield caseOf(probe);
}

/** About `limit` cases at the most, which follow from the file's own tests and literals. */
export function* fileCases(model: Model, subject: Subject, limit: number): Generator<Case> {
  const contents = subject.contents();
  const words = wordsFor(model, subject).map((missing, at) => [...contents.words[at], ...missing]);
  const caseOf = caseMaker(model, words);
  for (const probe of fileProbes(model, subject.domains, words, contents, limit)) yield caseOf(probe);
}

/** The model's probes again, as the items of a Float32Array. */
export function* floatCases(model: Model, limit: number): Generator<Case> {
  for (const row of probeRows(
    model,
    model.inputs.map(() => "f32"),
    limit,
  )) {
    if (row.every((value) => Object.is(heldAs(value, "f32"), value))) yield { row, floats: true };
  }
}
