// The options of `predict`.

import * as v from "valibot";
import { names, type OptionsOf, option, toggle } from "./declare.ts";
import { recordingOption } from "./reading.ts";
import { onlyFor, onlyIf, onlyWith } from "./requirements.ts";

export const predictOptions = {
  copy: option(names, "A,B|all", "columns to copy to the output, such as an id"),
  probabilities: toggle("add each class's probability, in sorted order", {
    applies: [
      onlyFor("classification"),
      onlyIf(
        "hasProbabilities",
        Boolean,
        "needs a model that holds them, and this one holds only labels",
        "Give the model file, or a module that was written with --probabilities.",
      ),
    ],
  }),
  recording: recordingOption,
};

export const answerFileOptions = {
  out: option(v.string(), "FILE", "write the predictions to this .csv file, all or nothing, for a spreadsheet to open"),
  force: toggle("replace a file that espalier did not write", { applies: [onlyWith("out")] }),
};

export type PredictOptions = OptionsOf<typeof predictOptions>;
