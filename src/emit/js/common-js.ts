import type { Target } from "../target.ts";
import { moduleTarget } from "./module.ts";

export const commonJs: Target = moduleTarget("commonjs");
