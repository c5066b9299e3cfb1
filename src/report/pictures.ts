// Draws one named picture, and writes it as an SVG file.

import { SIGNATURE } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import type { Importance } from "../review/importance.ts";
import { type ExplainedAnswer, importancePictures, shapPictures } from "./column-plots.ts";
import type { ReportFacts } from "./facts.ts";
import { type Picture, sheet, svg } from "./look.ts";
import { partsOf } from "./parts.ts";
import type { PictureName } from "./picture-names.ts";
import { confusionPictures, fitPictures, rocPictures, sizePictures, thresholdPictures } from "./plots.ts";
import { pruningPicture, type Unpruned } from "./pruning.ts";
import { recordingPictures } from "./recording.ts";
import { treePicture } from "./tree-picture.ts";

/** With what only one picture needs, which is computed when that one is drawn. */
export interface PictureFacts extends ReportFacts {
  importances(): readonly Importance[];
  answer(): ExplainedAnswer | undefined;
  unpruned(): Promise<Unpruned>;
}

/** A file has no page to fit, but past this no viewer shows it usefully. */
const FILE_ROOM = { ends: 1000, depth: 40 };

const TWO_LABELS = "it needs a classifier, and rows of at least two labels";

function wholeTree(facts: ReportFacts): Promise<Picture> {
  return treePicture(partsOf(facts.outline, FILE_ROOM, 1)[0], facts);
}

/** `needs` says why `draw` may give nothing. */
const PICTURES: Record<PictureName, { draw(facts: PictureFacts): Picture[] | Promise<Picture[]>; needs?: string }> = {
  tree: { draw: async (facts) => [await wholeTree(facts)] },
  confusion: { draw: confusionPictures, needs: "it needs a classifier" },
  roc: { draw: rocPictures, needs: TWO_LABELS },
  threshold: { draw: thresholdPictures, needs: TWO_LABELS },
  fit: { draw: fitPictures, needs: "it needs a regression model" },
  sizes: { draw: sizePictures, needs: "it needs a model whose size was chosen by validation" },
  recording: { draw: recordingPictures, needs: "it needs a model that was trained with --window" },
  importance: {
    draw: (facts) => importancePictures(facts.importances(), facts),
    needs: "it needs a model that reads a column",
  },
  shap: {
    draw: (facts) => shapPictures(facts.answer(), facts),
    needs: "it needs a model that has neither linear leaves nor rules from --rule",
  },
  pruning: { draw: async (facts) => [await pruningPicture(await facts.unpruned(), facts, wholeTree)] },
};

export async function drawPicture(name: PictureName, facts: PictureFacts): Promise<Picture> {
  const pictures = await PICTURES[name].draw(facts);
  if (pictures.length === 0) throw new EspalierError(`there is no ${name} picture: ${PICTURES[name].needs}.`);
  return sheet(pictures);
}

export function svgFile(picture: Picture): string {
  return `<!-- ${SIGNATURE}. -->\n${svg(picture).source}\n`;
}
