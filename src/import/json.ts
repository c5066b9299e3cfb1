// Parses the JSON of another library's model.

import { isTooDeep, parseLooseJson, TOO_DEEP } from "../json.ts";
import { damaged } from "./source.ts";

export function parseJson(text: string): unknown {
  let json: unknown;
  try {
    json = parseLooseJson(text);
  } catch {
    throw damaged("its JSON is cut short or not valid");
  }
  if (isTooDeep(json)) throw damaged(`its JSON is ${TOO_DEEP}`);
  return json;
}
