import { build } from "esbuild";
import espalier from "espalier/plugin";

await build({ entryPoints: ["src/main.ts"], bundle: true, outdir: "dist", plugins: [espalier.esbuild()] });
