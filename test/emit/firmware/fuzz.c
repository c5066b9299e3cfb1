/* A libFuzzer harness: any text is refused with nothing changed, or loads as a model that answers any reading. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "firmware-reader.h"
#include "firmware-terms.h"

/* fuzz.test.ts gives its seeds this interface, so that every seed is tried on every kind of device. */
static const char INTERFACE[] = "{\"a\":[\"\\\"}\"]}";
static const int32_t WIDTHS[] = {ESPALIER_NARROW, ESPALIER_WIDE, ESPALIER_NARROW, 2};
enum { CATEGORIES = 40, CAPACITY = 600 };

/* The reading is a generator's state, so that walks go every way. */
static espalier_key key(const void *input, int32_t index) {
  uint64_t *state = (uint64_t *)input;
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  if (*state >> 61 == 0) return ESPALIER_MISSING;
  if (WIDTHS[index] > 0) return espalier_category_key((espalier_key)(*state >> 32 & 63), CATEGORIES);
  return WIDTHS[index] == ESPALIER_WIDE ? (espalier_key)(*state << 3) : (int32_t)(*state >> 24);
}

/* Reads what a generated total reads, with every column at its greatest size. */
static int32_t total(const espalier_model *m, int32_t first, const void *input) {
  int32_t sum = 0;
  for (const int32_t *term = m->terms + 4 * first;; term += 4) {
    if (espalier_operand(m, term[0] >> 1, input) != ESPALIER_MISSING) sum += term[3] * -8192;
    if (!(term[0] & 1)) return sum;
  }
}

static espalier_status take(espalier_model *model, const espalier_interface *device, const char *text, size_t length,
                            int32_t *buffer, size_t words) {
  return espalier_read_with(model, device, text, length, buffer, words, espalier_read_version_2, total);
}

static void answer(const espalier_model *model) {
  const int32_t labels = model->device->labels;
  int32_t *totals = malloc((size_t)labels * sizeof *totals), label;
  double *shares = malloc((size_t)labels * sizeof *shares);
  uint64_t state = 1;
  for (int row = 0; row < 8; row++) {
    if (labels == 0) {
      volatile double value = espalier_linear_value(model, &state);
      (void)value;
      continue;
    }
    label = model->device->floats ? espalier_choose(model, &state, shares) : espalier_choose_fixed(model, &state, totals);
    assert(label >= 0 && label < labels);
    if (model->device->probabilities) espalier_shares(model, &state, shares);
  }
  free(totals);
  free(shares);
}

static int load(const espalier_interface *device, const char *text, size_t length) {
  static const int32_t untouched[CAPACITY];
  int32_t buffer[CAPACITY] = {0}, *exact;
  espalier_model model;
  size_t words;
  memset(&model, 0, sizeof model);
  if (take(&model, device, text, length, buffer, CAPACITY) != ESPALIER_OK) {
    assert(memcmp(buffer, untouched, sizeof buffer) == 0 && memcmp(&model, untouched, sizeof model) == 0);
    return 0;
  }
  /* In a buffer with no word to spare, the sanitizer sees any step outside the model. */
  words = (size_t)(model.trees - buffer) + 2 * (size_t)model.tree_count;
  while (model.terms && take(&model, device, text, length, buffer, words) == ESPALIER_TOO_LARGE) words++;
  exact = malloc(words * sizeof *exact);
  assert(take(&model, device, text, length, exact, words - 1) == ESPALIER_TOO_LARGE);
  assert(take(&model, device, text, length, exact, words) == ESPALIER_OK);
  answer(&model);
  free(exact);
  return 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct { int32_t labels; uint8_t probabilities, floats; } KINDS[] = {
      {0, 0, 1}, {2, 0, 0}, {2, 1, 1}, {3, 0, 0}, {3, 1, 1}};
  static uint64_t answered[sizeof KINDS / sizeof *KINDS];
  espalier_parser parser = {INTERFACE, INTERFACE + sizeof INTERFACE, NULL, 0, 0, ESPALIER_OK, 0};
  const uint32_t checksum = espalier_checksum(&parser);
  for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++) {
    const espalier_interface device = {checksum, 4, WIDTHS, key, KINDS[i].labels, KINDS[i].probabilities, KINDS[i].floats};
    if (load(&device, (const char *)data, size) && answered[i]++ == 0) fputs("a kind of device answered\n", stderr);
  }
  return 0;
}
