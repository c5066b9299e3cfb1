import Table from "cli-table3";

const LINES = ["top", "bottom", "left", "right", "mid"].flatMap((edge) =>
  ["", "-left", "-mid", "-right"].map((corner) => [edge + corner, ""]),
);

/**
 * Columns with no lines between them, aligned whatever the script. Those from `firstNumber` on are aligned to the
 * right. An empty `head` is left out.
 */
export function textTable(head: readonly string[], rows: readonly (readonly string[])[], firstNumber = 1): string {
  const table = new Table({
    chars: { ...Object.fromEntries(LINES), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    colAligns: (rows[0] ?? head).map((_, column) => (column < firstNumber ? "left" : "right")),
  });
  for (const row of head.length > 0 ? [head, ...rows] : rows) table.push([...row]);
  return table.toString().replace(/ +$/gm, "");
}
