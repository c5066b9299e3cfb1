// The command line reaches other folders only through this one, and words things as they do.

export { counted, figureText, metricTitle, percentText, scoreText, signedText } from "../metrics/wording.ts";
export { nameText } from "../review/conditions.ts";
