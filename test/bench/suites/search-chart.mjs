// Draws docs/generated/score-by-flash.svg: test score against flash, as compiled for a Cortex-M0.

import { writeFileSync } from "node:fs";
import * as Plot from "@observablehq/plot";
import { createDocument } from "domino";
import { generate } from "../../../dist/index.js";
import { FONT, GREEN, INK, RUST } from "../../../dist/report/look.js";
import { readHeader } from "../../../dist/verify/c/header.js";
import { measureHeader, measureSource } from "../../../dist/verify/c/measure.js";
import { peer, show } from "../harness.mjs";
import { shuffledSplit } from "../splits.mjs";

// None has missing cells, for which m2cgen writes C that does not compile.
const TABLES = ["pendigits", "magic", "bike_hourly"];
const BYTES = [256, 384, 512, 1024, 2048];
const PEER_LEAVES = [4, 8, 16, 32, 64, 128, 256];
const CHIP = "cortex-m0";
const OUTPUT = { format: "c", optimize: "size" };
const COLOURS = { espalier: GREEN, "espalier --effort 0": "#8a9690", "scikit-learn with m2cgen": RUST };
const [SEARCHED, GREEDY, PEER] = Object.keys(COLOURS);
const PANEL = { width: 300, height: 260, top: 32 };

async function measure(table) {
  const split = await shuffledSplit(table, 1);
  const points = [];
  for (const [tool, effort] of [
    [SEARCHED, 1],
    [GREEDY, 0],
  ]) {
    for (const maxBytes of BYTES) {
      const { model, score } = await split.attempt({ ...OUTPUT, chip: CHIP, maxBytes, effort });
      const [{ text }] = await generate(model, OUTPUT);
      const { flash } = await measureHeader(readHeader(text, model), CHIP);
      points.push({ table: table.name, tool, budget: `${maxBytes} bytes`, flash, score });
    }
  }
  const [{ exported }] = peer("search.py", { jobs: [split.job], options: { exported: PEER_LEAVES } });
  for (const [at, { source, score }] of exported.entries()) {
    const { flash } = await measureSource({}, source, ["score"], CHIP);
    points.push({ table: table.name, tool: PEER, budget: `${PEER_LEAVES[at]} leaves`, flash, score });
  }
  return points;
}

function panel({ name, task }, points, place) {
  const colour = ({ tool }) => COLOURS[tool];
  const plot = Plot.plot({
    document: createDocument(),
    width: PANEL.width,
    height: PANEL.height,
    marginTop: 30,
    marginRight: 28,
    marginBottom: 38,
    style: { color: INK, fontFamily: FONT, fontSize: "11px" },
    color: { type: "identity" },
    x: {
      type: "log",
      domain: [200, 16384],
      ticks: [256, 1024, 4096, 16384],
      tickFormat: (bytes) => (bytes < 1024 ? `${bytes} B` : `${bytes / 1024} KiB`),
      label: "flash on a Cortex-M0",
      labelAnchor: "center",
      labelArrow: "none",
      inset: 8,
    },
    y: {
      grid: true,
      nice: true,
      ticks: 5,
      labelArrow: "none",
      label: `${name}: test ${task === "regression" ? "R²" : "accuracy"}, %`,
    },
    marks: [
      Plot.line(points, { x: "flash", y: "score", z: "tool", stroke: colour, strokeWidth: 2, sort: "flash" }),
      Plot.dot(points, { x: "flash", y: "score", fill: colour, r: 2.5 }),
    ],
  });
  return `<g transform="translate(${place * PANEL.width},${PANEL.top})">${plot.outerHTML}</g>`;
}

function chart(panels) {
  const [width, height] = [panels.length * PANEL.width, PANEL.top + PANEL.height];
  const legend = Object.entries(COLOURS).map(
    ([tool, colour], at) => `<tspan dx="${at > 0 ? 24 : 0}" fill="${colour}">● ${tool}</tspan>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>Test score against flash bytes</title>
<rect width="100%" height="100%" fill="white"/>
<text x="50%" y="20" text-anchor="middle" font-family="${FONT}" font-size="13" font-weight="600">${legend.join("")}</text>
${panels.join("\n")}
</svg>
`;
}

export async function run({ tables, only }) {
  const chosen = tables.filter(({ name }) => only || TABLES.includes(name));
  const measured = [];
  for (const table of chosen) measured.push(await measure(table));
  show("Test score against flash", measured.flat());
  // A trial on other tables leaves the chart as it is.
  if (only) return;
  const panels = chosen.map((table, place) => panel(table, measured[place], place));
  writeFileSync(new URL("../../../docs/generated/score-by-flash.svg", import.meta.url), chart(panels));
}
