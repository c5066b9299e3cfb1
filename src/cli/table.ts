// Aligns text in columns, for a terminal.

import stringWidth from "string-width";

/**
 * A table with no borders, aligned whatever the script. The columns from `firstNumber` on are aligned to the
 * right. An empty `head` is left out.
 */
export function textTable(head: readonly string[], rows: readonly (readonly string[])[], firstNumber = 1): string {
  const lines = head.length > 0 ? [head, ...rows] : rows;
  const widths = lines.map((cells) => cells.map((cell) => stringWidth(cell)));
  const widest = widths[0]?.map((_, column) => widths.reduce((most, line) => Math.max(most, line[column] ?? 0), 0));
  const padded = (cell: string, line: number, column: number): string => {
    const space = " ".repeat(widest[column] - widths[line][column]);
    return column < firstNumber ? cell + space : space + cell;
  };
  return lines
    .map((cells, line) =>
      cells
        .map((cell, column) => padded(cell, line, column))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
