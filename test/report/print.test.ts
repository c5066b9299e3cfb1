import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { report, tableFromColumns } from "../../src/index.ts";
import { leafCount } from "../../src/model/tree.ts";
import { browserFlags } from "../../src/report/browser.ts";
import { checkWritable, writeFiles } from "../../src/workflow/files/write.ts";
import { renderReports } from "../../src/workflow/report.ts";
import { need, scratch } from "../support/command.ts";
import { TEXTBOOK, trainOn } from "../support/tables.ts";

const steps = Array.from({ length: 48 }, (_, step) => step);
const columns = { 含糖率: steps, y: steps.map((step) => 7001 + step) };
const table = tableFromColumns(columns);
const model = await trainOn(columns, { ...TEXTBOOK, task: "regression", keep: ["含糖率"] });

afterEach(() => vi.unstubAllEnvs());

test("PDFs and PNGs are whole, show Chinese, need no network, and can be replaced", {
  timeout: 120_000,
}, async (context) => {
  const pdftotext = need(context, "pdftotext");
  const folder = scratch({
    "theirs.pdf": "%PDF-1.4\n%\n1 0 obj\n",
    logged: `#!/bin/sh\nexec "${need(context, "chromium")}" --log-net-log="$0.json" "$@"\n`,
  });
  chmodSync(join(folder, "logged"), 0o755);
  vi.stubEnv("CHROME_PATH", join(folder, "logged"));
  const paths = ["report.pdf", "tree.pdf", "importance.png", "importance.svg"].map((name) => join(folder, name));
  const { files } = await renderReports(model, table, paths);
  await writeFiles(files);
  // The log opens with a line of constants. Each socket that is connected has an address in it.
  const [, ...events] = readFileSync(join(folder, "logged.json"), "utf8").split("\n");
  expect(events.filter((event) => /"(remote_)?address(_list)?"/.test(event))).toEqual([]);
  await checkWritable(paths);
  await expect(checkWritable([join(folder, "theirs.pdf")])).rejects.toThrow("did not write it");

  const [page, tree] = paths.slice(0, 2).map((path) => {
    // Readers mend wrong offsets in silence, so they are checked here.
    const source = readFileSync(path, "latin1");
    const entries = source.slice(Number(source.match(/startxref\n(\d+)/)[1])).match(/^xref\n[^t]*/)[0];
    const objects = entries.match(/^\d{10}(?= \d+ n)/gm).map((at) => Number.parseInt(source.slice(+at, +at + 9), 10));
    expect(objects).toEqual(objects.map((_, place) => place + 1));
    const { stdout, stderr } = spawnSync(pdftotext, ["-raw", path, "-"], { encoding: "utf8" });
    expect(stderr).toBe("");
    // A glyph that no font has comes out as no text.
    expect(stdout).toContain("含糖率");
    return stdout;
  });
  expect(leafCount(model)).toBe(48);
  for (const text of [page, tree])
    for (const step of steps) expect(text).toContain(`7,${String(1 + step).padStart(3, "0")}`);
  const numbers = (pattern) => [...new Set(page.match(pattern))].sort();
  const named = numbers(/(?<=Part )\d+/g);
  expect(named.length).toBeGreaterThan(2);
  expect(numbers(/(?<=^\f?Part )\d+$/gm)).toEqual(named);
  expect(tree.match(/\f/g)).toHaveLength(1);

  const png = readFileSync(paths[2]);
  const size = files[3].text.match(/width="(\d+)" height="(\d+)"/).slice(1);
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(size.map((side) => 2 * side));
  for (let at = 8, end = 0; at < png.length; at = end + 4) {
    end = at + 8 + png.readUInt32BE(at);
    expect(png.readUInt32BE(end)).toBe(crc32(png.subarray(at + 4, end)));
  }
});

test.skipIf(process.platform !== "linux")(
  "with no browser, or one that fails, the message says what to do",
  async () => {
    const folder = scratch({ broken: "#!/bin/sh\nexit 1\n", unrunnable: "" });
    chmodSync(join(folder, "broken"), 0o755);
    for (const name of ["broken", "unrunnable"]) {
      vi.stubEnv("CHROME_PATH", join(folder, name));
      await expect(report(model, table, { format: "png" })).rejects.toThrow("this browser could not draw");
    }
    vi.stubEnv("CHROME_PATH", "");
    vi.stubEnv("PATH", folder);
    await expect(report(model, table, { format: "pdf" })).rejects.toThrow(/none was found.*Install Chrome/s);
  },
);

test("only root goes without the sandbox, and nobody has background networking", () => {
  const sandboxFlags = (isRoot) => browserFlags(isRoot).filter((flag) => /sandbox$/.test(flag));
  expect([sandboxFlags(false), sandboxFlags(true)]).toEqual([[], ["--no-sandbox"]]);
  expect(browserFlags(false)).toContain("--disable-background-networking");
});
