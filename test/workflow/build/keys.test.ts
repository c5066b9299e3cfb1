import { expect, test } from "vitest";
import { withKeys } from "../../../src/workflow/build/keys.ts";

test.each([
  [
    "Give --na -999 if it means missing, or --ignore a.",
    'Give "na": ["-999"] if it means missing, or "ignore": ["a"].',
  ],
  ["Give --categorical 'it'\\''s --odd' if they differ.", 'Give "categorical": ["it\'s --odd"] if they differ.'],
  ["To use them, give --keep date,air.temp.", 'To use them, give "keep": ["date","air.temp"].'],
  [
    "Give --decimal . to read 1.2, or --decimal , to read 1200.",
    'Give "decimal": "." to read 1.2, or "decimal": "," to read 1200.',
  ],
  ["Give --max-bytes 310 or more.", 'Give "maxBytes": 310 or more.'],
  ["Give --no-header or --skip-lines N if it is lower.", 'Give "noHeader": true or "skipLines": N if it is lower.'],
  ["Give --header --names a,b.", 'Give "header": true "names": ["a","b"].'],
  ["Give --type a type that can.", 'Give "type" a type that can.'],
  ["--keep and --ignore both name it.", '"keep" and "ignore" both name it.'],
  ["Try --class-weight balanced, which helps.", 'Try "classWeight": "balanced", which helps.'],
  [
    '"--target" is odd. Give --force, or run `espalier train --target y`.',
    '"--target" is odd. Give --force, or run `espalier train --target y`.',
  ],
])("%s", (message, expected) => {
  expect(withKeys(message)).toBe(expected);
});
