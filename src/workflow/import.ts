import { readFile } from "node:fs/promises";
import { modelOf } from "../import/naming.ts";
import { readSklearn } from "../import/sklearn.ts";
import type { Model } from "../model/model.ts";

export async function importModel(path: string): Promise<Model> {
  return modelOf(readSklearn(JSON.parse(await readFile(path, "utf8"))), {});
}
