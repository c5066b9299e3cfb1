/* Flips each bit of a file in turn, and prints how many of those texts load, and how many load as another model. */

#include <stdio.h>

#include "model.firmware.h"

enum { WORDS = 2000 };

int main(int count, char **paths) {
  static char text[1 << 15];
  static int32_t whole[WORDS], flipped[WORDS];
  espalier_model wanted, got;
  long loaded = 0, changed = 0;
  const size_t length = count > 1 ? fread(text, 1, sizeof text, fopen(paths[1], "rb")) : 0;
  if (model_load(&wanted, text, length, whole, WORDS) != ESPALIER_OK) return 1;
  for (size_t bit = 0; bit < 8 * length; bit++) {
    text[bit / 8] ^= (char)(1 << bit % 8);
    if (model_load(&got, text, length, flipped, WORDS) == ESPALIER_OK) {
      /* No split reads the mark, which follows the pool's last word. */
      const size_t mark = (size_t)(wanted.pool - whole + wanted.pool_count);
      flipped[mark] = whole[mark];
      loaded++;
      changed += memcmp(whole, flipped, sizeof whole) != 0 || got.combine != wanted.combine ||
                 got.arithmetic != wanted.arithmetic || got.link != wanted.link || got.splits - flipped != wanted.splits - whole;
    }
    text[bit / 8] ^= (char)(1 << bit % 8);
  }
  printf("%ld %ld\n", loaded, changed);
  return 0;
}
