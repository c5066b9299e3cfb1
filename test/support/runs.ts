import { headerRunner } from "../../src/verify/c/run.ts";
import { scriptRunner } from "../../src/verify/js/run.ts";
import { inFolder } from "../../src/verify/programs.ts";

const runOnce = (runner, engine, rows) =>
  inFolder(async (folder) =>
    (
      await runner.load(
        folder,
        rows.map((row) => ({ row })),
      )
    )(engine),
  );

export const runScript = (engine, script, model, rows) => runOnce(scriptRunner(model, script), engine, rows);

export const runHeader = (header, rows, compiler) => runOnce(headerRunner(header), compiler, rows);
