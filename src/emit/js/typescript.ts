import type { Target } from "../target.ts";
import { moduleTarget } from "./module.ts";

export const typescript: Target = moduleTarget("typescript");
