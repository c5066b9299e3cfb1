// Parses the JSON of another library's model.

import { parseLooseJson } from "../json.ts";
import { damaged } from "./source.ts";

export function parseJson(text: string): unknown {
  try {
    return parseLooseJson(text);
  } catch {
    throw damaged("its JSON is cut short or not valid");
  }
}
