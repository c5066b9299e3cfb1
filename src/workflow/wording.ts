// The command line reaches other folders only through this one, and words things as they do.

export { counted, figureText, metricTitle, percentText, scoreText, signedText } from "../metrics/wording.ts";
export { type Condition, conditionsText, nameText } from "../review/conditions.ts";
export { markdownCode, markdownTable } from "../review/markdown.ts";
export { quoted } from "../text.ts";
