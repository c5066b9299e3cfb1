#!/usr/bin/env node

// The installed command: runs `cli/main.ts` from the bundle.

import { chunkLoader } from "./chunks.ts";
import { cachingCompiler } from "./code-cache.ts";

const [first = "", ...rest] = process.argv.slice(2);
const runs = /^[a-z]+$/.test(first) && !rest.includes("--help") && !rest.includes("-h");

void chunkLoader(cachingCompiler(runs ? first : "help"))("./main");
