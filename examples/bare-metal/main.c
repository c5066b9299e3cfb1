/*
 * A weather station that takes new models over its serial line. It answers each line that it is sent:
 *   {...}          a model, as firmware JSON on one line
 *   0 128 50 47    a reading, in tenths: precipitation, highest and lowest temperature, wind
 */

#include <stdlib.h>

#include "board.h"
#include "generated/weather.firmware.h"

enum { LINE_BYTES = 800, MODEL_WORDS = 80 };

static char line[LINE_BYTES];
static int32_t buffer[MODEL_WORDS];

/* The end of a line that is too long is dropped, and the reader then refuses the model as truncated. */
static size_t read_line(void) {
  size_t length = 0;
  for (char byte = board_read(); byte != '\n'; byte = board_read()) {
    if (length < LINE_BYTES - 1) line[length++] = byte;
  }
  line[length] = '\0';
  return length;
}

static void write_line(const char *text) {
  while (*text) board_write(*text++);
  board_write('\n');
}

static float tenths(char **text) {
  return (float)strtol(*text, text, 10) / 10;
}

static weather_input read_input(char *text) {
  weather_input input;
  input.precipitation = tenths(&text);
  input.temp_max = tenths(&text);
  input.temp_min = tenths(&text);
  input.wind = tenths(&text);
  return input;
}

int main(void) {
  espalier_model model;
  int loaded = 0;
  board_start();
  for (;;) {
    const size_t length = read_line();
    if (line[0] == '{') {
      /* One buffer is enough: a model that is refused never reaches it. */
      const espalier_status status = weather_load(&model, line, length, buffer, MODEL_WORDS);
      if (status == ESPALIER_OK) loaded = 1;
      write_line(espalier_status_name(status));
    } else if (loaded) {
      const weather_input input = read_input(line);
      write_line(weather_label_name(weather_predict(&model, &input)));
    } else {
      write_line("no model");
    }
  }
}
