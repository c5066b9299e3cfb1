import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { expect, test } from "vitest";
import { readConfig } from "../../../src/workflow/build/config.ts";
import { modelOptions, REQUIRED } from "../../../src/workflow/options/config.ts";
import { project, ROOM_MODEL } from "../../support/project.ts";

test("the JSON Schema is the option declarations (npx vitest -u writes it again)", async () => {
  const described = Object.entries(modelOptions).map(([name, { schema: value, help }]) => {
    const schema = v.pipe(value, v.description(help));
    return [name, REQUIRED.includes(name) ? schema : v.optional(schema)];
  });
  const models = v.pipe(v.array(v.strictObject(Object.fromEntries(described))), v.minLength(1));
  const config = v.strictObject({
    $schema: v.optional(v.string()),
    models: v.pipe(models, v.description("the models that `espalier build` makes; paths start at this file")),
  });
  const text = JSON.stringify(
    toJsonSchema(v.pipe(config, v.title("espalier.config.json")), { ignoreActions: ["finite"] }),
    null,
    2,
  );
  await expect(`${text}\n`).toMatchFileSnapshot("../../../templates/config.schema.json");
});

test.each([
  ["{", "not JSON"],
  ["[]", '"models"'],
  [{ models: [] }, '"models"'],
  [{ models: [ROOM_MODEL], modles: [] }, 'Did you mean "models"?'],
  [{ models: [7] }, "model 1"],
  [{ models: [{ ...ROOM_MODEL, maxDept: 2 }] }, 'Did you mean "maxDepth"?'],
  [{ models: [{ ...ROOM_MODEL, maxDepth: "2" }] }, '"maxDepth" takes a number'],
  [{ models: [{ ...ROOM_MODEL, force: true }] }, 'no option "force"'],
  [{ models: [{ ...ROOM_MODEL, data: undefined }] }, '"data"'],
  [{ models: [{ ...ROOM_MODEL, out: [] }] }, '"out"'],
  [{ models: [ROOM_MODEL, { ...ROOM_MODEL, out: "./room.json" }] }, "model 2: it writes"],
  [{ models: [{ ...ROOM_MODEL, out: "espalier.config.json" }] }, "would be overwritten"],
  [{ models: [{ ...ROOM_MODEL, data: "room.json" }] }, "would be overwritten"],
  [{ models: [ROOM_MODEL, { ...ROOM_MODEL, from: "room.json", out: "b.ts" }] }, "would be overwritten"],
])("config %# is refused: $1", (content, message) => {
  const { config, write } = project();
  write("espalier.config.json", typeof content === "string" ? content : JSON.stringify(content));
  expect(() => readConfig(config)).toThrow(message);
});
