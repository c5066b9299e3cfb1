/* Loads each file that it is given into one buffer, and prints the status and the running model's answer for x = 0. */

#include <stdio.h>

#include "model.firmware.h"

int main(int count, char **paths) {
  static char text[4096];
  int32_t buffer[WORDS];
  espalier_model model;
  const model_input input = {0, 0};
  for (int at = 1; at < count; at++) {
    FILE *file = fopen(paths[at], "rb");
    const size_t length = fread(text, 1, sizeof text, file);
    const espalier_status status = model_load(&model, text, length, buffer, sizeof buffer / sizeof *buffer);
    fclose(file);
    printf("%s: %s\n", espalier_status_name(status), model_label_name(model_predict(&model, &input)));
  }
  return 0;
}
