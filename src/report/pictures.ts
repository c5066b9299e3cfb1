// Renders one named picture as an SVG file.

import { SIGNATURE } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import type { ReportFacts } from "./facts.ts";
import { type Picture, sheet, svg } from "./look.ts";
import { partsOf } from "./parts.ts";
import type { PictureName } from "./picture-names.ts";
import { confusionPictures, fitPictures, rocPictures, sizePictures, thresholdPictures } from "./plots.ts";
import { recordingPictures } from "./recording.ts";
import { treePicture } from "./tree-picture.ts";

/** A file has no page to fit, but past this no viewer shows it usefully. */
const FILE_ROOM = { ends: 1000, depth: 40 };

const TWO_LABELS = "it needs a classifier, and rows of at least two labels";

const PICTURES = {
  tree: {
    draw: async (facts: ReportFacts) => [await treePicture(partsOf(facts.outline, FILE_ROOM, 1)[0], facts)],
    needs: "",
  },
  confusion: { draw: confusionPictures, needs: "it needs a classifier" },
  roc: { draw: rocPictures, needs: TWO_LABELS },
  threshold: { draw: thresholdPictures, needs: TWO_LABELS },
  fit: { draw: fitPictures, needs: "it needs a model that predicts a value" },
  sizes: { draw: sizePictures, needs: "it needs a model whose size was chosen by validation" },
  recording: { draw: recordingPictures, needs: "it needs a model that was trained with --window" },
};

export async function pictureFile(name: PictureName, facts: ReportFacts): Promise<string> {
  const pictures: Picture[] = await PICTURES[name].draw(facts);
  if (pictures.length === 0) throw new EspalierError(`there is no ${name} picture: ${PICTURES[name].needs}.`);
  return `<!-- ${SIGNATURE}. -->\n${svg(sheet(pictures)).source}\n`;
}
