// The command line reaches other folders only through this one, and words things as they do.

export { counted, figureText, metricTitle, percentText, scoreText, signedText } from "../metrics/wording.ts";
export { type Condition, conditionsText, nameText, quoted } from "../review/conditions.ts";
export { markdownCode, markdownTable, markdownText } from "../review/markdown.ts";
