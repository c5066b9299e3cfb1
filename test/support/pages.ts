import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./command.ts";

/** The text of each block in a page whose language matches the pattern `language`. */
export function blocksIn(page, language) {
  const text = readFileSync(join(ROOT, page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, "gms"))].map(([, block]) => block);
}

/** For a documented `npm install`, which should not wait on the registry for what is at hand. */
export const QUICK_NPM = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
