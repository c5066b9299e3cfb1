// Migrations of the model file. Version 1 is read by the current schema once a field is renamed, and what it could not
// say is then worked out from the model.

import { withBooleans } from "./booleans.ts";
import type { Input, Model } from "./model.ts";

type Json = Record<string, unknown>;

/** Version 1 had one list for inputs and features. */
export function renameFromVersion1({ features, ...rest }: Json): Json {
  return { ...rest, version: 2, inputs: features };
}

/** Version 1 had no booleans, and one list of missing-value codes for all inputs. */
export function upgradeFromVersion1(model: Model): Model {
  const { reading, settings } = model.training ?? {};
  const asSpelled = [settings?.categorical].flat().map((name) => String(name).toLowerCase());
  const shared = reading?.na && { missingCodes: reading.na };
  const written = reading?.decimal && ({ decimal: ",", grouped: true } as const);
  const inputs = model.inputs.map((input): Input => ({ ...input, ...(input.kind === "number" && written), ...shared }));
  return withBooleans({ ...model, inputs }, (name) => asSpelled.includes(name.toLowerCase()));
}
