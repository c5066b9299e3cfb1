// Migrations of the model file: each takes the JSON of one version to the next. The schema then checks the result.

import { isRecord } from "../json.ts";

type Json = Record<string, unknown>;

/** Version 1 had one list for inputs and features, and one list of missing-value codes for all of them. */
function fromVersion1({ features, ...rest }: Json): Json {
  const missingCodes = Object(Object(rest.training).reading).na;
  const coded = (input: unknown): unknown => (missingCodes && isRecord(input) ? { ...input, missingCodes } : input);
  return { ...rest, version: 2, inputs: Array.isArray(features) ? features.map(coded) : features };
}

/** A model file's JSON in the current version. */
export function migrate(json: Json): Json {
  return json.version === 1 ? fromVersion1(json) : json;
}
