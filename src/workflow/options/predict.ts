// The options of `predict`.

import { type OptionsOf, toggle } from "./declare.ts";
import { recordingOption } from "./reading.ts";
import { onlyFor, onlyIf } from "./requirements.ts";

export const predictOptions = {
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

export type PredictOptions = OptionsOf<typeof predictOptions>;
