// Parses the JSON of another library's model.

import { isTooDeep, parseLooseJson, quoteLongIntegers, TOO_DEEP } from "../json.ts";
import { damaged } from "./source.ts";

/** Where XGBoost lists a column's categories, which may be whole numbers that a double cannot hold. */
const CATEGORY_VALUES = /"values":\s*\[[-\d,\s]*\]/g;

export function parseJson(text: string): unknown {
  let json: unknown;
  try {
    json = parseLooseJson(text.replace(CATEGORY_VALUES, quoteLongIntegers));
  } catch {
    throw damaged("its JSON is cut short or not valid");
  }
  if (isTooDeep(json)) throw damaged(`its JSON is ${TOO_DEEP}`);
  return json;
}
