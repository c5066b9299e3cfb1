import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { importWithSummary } from "../../src/workflow/import.ts";
import { scratch } from "../support/command.ts";
import { recordedCases } from "./recorded.mjs";

export const CASES = recordedCases(fileURLToPath(new URL("fixtures", import.meta.url)));

export const caseNamed = (name) => CASES.find((recorded) => recorded.name === name);

/** Puts a recorded model on disk, after `edit` has had the text of each of its files, and returns its path. */
export function savedModel(name, edit = (text, _file) => text) {
  const { file, files } = caseNamed(name);
  const edited = Object.entries(files).flatMap(([path, bytes]) => {
    const text = edit(bytes.toString("latin1"), path);
    return text === undefined ? [] : [[path, Buffer.from(text, "latin1")]];
  });
  return join(scratch(Object.fromEntries(edited)), file);
}

export const imported = (name, options = {}, edit?) => importWithSummary(savedModel(name, edit), options);
