// A tagged template for HTML and SVG that escapes every value, and the small elements made with it.

/** HTML or SVG that is known to be safe. Any other value that meets the `markup` tag is text, and is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

/** Without what XML forbids, or what would turn the text around it. */
export function visible(text: string): string {
  return text.replace(/[\t\r\n]+/g, " ").replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, "\ufffd");
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return "";
  if (typeof content === "object") return content.map(sourceOf).join("");
  return visible(String(content)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function markup(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, "\n") + sourceOf(contents[index])).join(""));
}

/** A column's name or a label in a sentence. */
export function named(name: string | number | boolean): Markup {
  return markup`<bdi>${String(name)}</bdi>`;
}

/** Such as `a, b and c`. */
export function listed(items: readonly Content[]): Content {
  return items.map((item, index) => [index === 0 ? "" : index < items.length - 1 ? ", " : " and ", item]);
}

/** The columns from `firstNumber` on are aligned to the right. */
export function table(head: readonly string[], rows: readonly (readonly Content[])[], firstNumber = 1): Markup {
  const kind = (column: number): Content => column >= firstNumber && markup` class="number"`;
  return markup`<table>
    <thead><tr>${head.map((cell, column) => markup`<th${kind(column)}>${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => markup`<tr>${row.map((cell, column) => markup`<td${kind(column)}>${cell}</td>`)}</tr>`)}</tbody>
  </table>`;
}

/** A figure beside a bar that is `share` full. */
export function bar(share: number, figure: string): Markup {
  const width = (100 * Math.min(Math.max(share || 0, 0), 1)).toFixed(1);
  return markup`<span class="bar"><span><i style="width:${width}%"></i></span>${figure}</span>`;
}
