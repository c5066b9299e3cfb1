// The pictures that a report can write. They stand apart from the drawing code, whose types the public ones must not need.

export const PICTURE_NAMES = [
  "tree",
  "confusion",
  "roc",
  "threshold",
  "fit",
  "sizes",
  "recording",
  "importance",
  "shap",
  "pruning",
] as const;

export type PictureName = (typeof PICTURE_NAMES)[number];
