/* A libFuzzer harness: any bytes are refused with nothing changed, or load as a model that answers any reading. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* binary-fuzz.test.ts writes this. It includes generated readers, and lists them in IMAGES. */
#include "images.h"

static void put(uint8_t *at, uint32_t word) {
  for (int byte = 0; byte < 4; byte++) at[byte] = (uint8_t)(word >> 8 * byte);
}

/* Gives the bytes the right length, digest and CRC, so that the checks behind those are reached. */
__attribute__((no_sanitize("coverage"))) static void mend(uint8_t *bytes, size_t size, uint32_t digest) {
  uint32_t crc = 0xffffffff;
  put(bytes + 8, (uint32_t)size);
  put(bytes + 12, digest);
  for (size_t at = 0; at < size - 4; at++) {
    crc ^= bytes[at];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  put(bytes + size - 4, ~crc);
}

/* Any bytes are a reading. Small ones are categories, and all ones is a NaN. */
static void draw(void *reading, size_t size, uint64_t *state) {
  const int kind = (int)(*state >> 62);
  for (size_t at = 0; at < size; at++) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    ((uint8_t *)reading)[at] = kind == 0 ? 0xff : (uint8_t)(*state >> (kind == 1 ? 58 : 56));
  }
}

#define DEFINE(name, digest, answer) \
  static void try_##name(uint8_t *bytes, size_t size, int mending) { \
    static const espalier_model untouched; \
    static int answered; \
    espalier_model model; \
    name##_input input; \
    uint64_t state = 1; \
    memset(&model, 0, sizeof model); \
    if (mending) mend(bytes, size, digest); \
    if (name##_load(&model, bytes, size) != ESPALIER_OK) { \
      assert(memcmp(&model, &untouched, sizeof model) == 0); \
      return; \
    } \
    /* A read that strays into the CRC is a fault too. */ \
    ASAN_POISON_MEMORY_REGION(bytes + size - 4, 4); \
    for (int row = 0; row < 8; row++) { \
      draw(&input, sizeof input, &state); \
      answer; \
    } \
    ASAN_UNPOISON_MEMORY_REGION(bytes + size - 4, 4); \
    if (!answered) answered = fputs("an image answered\n", stderr) >= 0; \
  }
#include <sanitizer/asan_interface.h>
IMAGES(DEFINE)

#define LIST(name, digest, answer) try_##name,
static void (*const TRIES[])(uint8_t *, size_t, int) = {IMAGES(LIST)};

/* The first byte of the model's id, which no reader checks, chooses the image. The second can turn mending off. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *bytes = malloc(size);
  memcpy(bytes, data, size);
  TRIES[(size > 16 ? data[16] : size) % (sizeof TRIES / sizeof *TRIES)](bytes, size, size >= 24 && data[17] != 0xff);
  free(bytes);
  return 0;
}
