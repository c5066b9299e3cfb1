// Helper functions and macros on demand: a generated file defines only those that its printer asked for.

import type { Code } from "./code.ts";

export class Helpers<Name extends string> {
  private readonly definitions: Readonly<Record<Name, () => Code>>;
  private readonly defined = new Map<Name, Code>();

  /** A definition may `use` the helpers that are listed before it. */
  constructor(definitions: Readonly<Record<Name, () => Code>>) {
    this.definitions = definitions;
  }

  use(name: Name): void {
    if (!this.defined.has(name)) this.defined.set(name, this.definitions[name]());
  }

  /** The definitions that were used, in the order of their listing. */
  used(): Code[] {
    return (Object.keys(this.definitions) as Name[]).flatMap((name) => this.defined.get(name) ?? []);
  }
}
