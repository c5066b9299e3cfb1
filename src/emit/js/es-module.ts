import type { Target } from "../target.ts";
import { moduleTarget } from "./module.ts";

export const esModule: Target = moduleTarget("es");
