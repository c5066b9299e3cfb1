/* The reader of espalier's binary update, version 1: C99 that also compiles as C++, with no heap, recursion or libm. */

#ifndef ESPALIER_BINARY_READER_1
#define ESPALIER_BINARY_READER_1

#ifdef ESPALIER_FIRMWARE_READER_1
#error "A .firmware.h and a .firmware.bin.h declare the same names. Include them in different source files."
#endif

#include <float.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVR__
#include <avr/pgmspace.h>
#endif

typedef enum {
  ESPALIER_OK,
  ESPALIER_TRUNCATED,       /* The update ends early. */
  ESPALIER_MALFORMED,       /* It is not a binary update, or bytes follow it. */
  ESPALIER_WRONG_VERSION,   /* It is another version of the format. */
  ESPALIER_WRONG_INTERFACE, /* It was made for other inputs, category codes or labels. */
  ESPALIER_TOO_LARGE,       /* It is longer than PTRDIFF_MAX. */
  ESPALIER_OUT_OF_RANGE,    /* A number, an index or the length of an array is out of range. */
  ESPALIER_CYCLIC,          /* A split leads back to itself or to an earlier one. */
  ESPALIER_NEEDS_FLOATS,    /* It sums in floating point, which this image leaves out. */
  ESPALIER_NEEDS_TERMS,     /* It has sums or linear leaves, which this image leaves out. */
  ESPALIER_DAMAGED,         /* Its CRC is wrong. */
  ESPALIER_NEEDS_ENSEMBLES  /* It has several trees, and this image takes one. */
} espalier_status;

typedef ptrdiff_t espalier_index;

/* A reading as a whole number that sorts as the reading does. An image uses 32 bits where they are enough. */
typedef int64_t espalier_key;

/* Signed little-endian numbers of `width` bytes each, where they lie in the update. */
typedef struct {
  const uint8_t *at;
  espalier_index count;
  uint8_t width, in_flash;
} espalier_array;

/* The arrays, in the order of the file. */
enum {
  ESPALIER_HEADER, ESPALIER_TESTS, ESPALIER_OPERANDS, ESPALIER_CHILDREN, ESPALIER_LEAVES, ESPALIER_POOL,
  ESPALIER_RULE, ESPALIER_SCALE, ESPALIER_THRESHOLD, ESPALIER_BASE, ESPALIER_TREES,
  ESPALIER_CODES, ESPALIER_TERMS, ESPALIER_LINEAR, ESPALIER_ARRAYS
};

enum { ESPALIER_HAS_TOTALS = 1, ESPALIER_HAS_TERMS = 2 };
enum { ESPALIER_TREE, ESPALIER_VOTE, ESPALIER_SUM, ESPALIER_SHARES };
enum { ESPALIER_FIXED, ESPALIER_F32, ESPALIER_F64 };
enum { ESPALIER_IDENTITY, ESPALIER_SQUARE, ESPALIER_SIGMOID, ESPALIER_SOFTMAX };

/* How a split on an input holds its test. A width above zero is the number of words in a set of categories. */
enum { ESPALIER_NARROW = 0, ESPALIER_WIDE = -1 };

/* A loaded model. It points into the update, which must stay in place and unchanged. */
typedef struct espalier_model {
  espalier_array arrays[ESPALIER_ARRAYS];
  uint8_t combine, arithmetic, link; /* These and the rest serve only an image that keeps totals. */
  espalier_index width;              /* Words in one of the model's numbers. */
  espalier_index stride;             /* Words in a leaf. */
  espalier_index total_count;
} espalier_model;

static inline uint8_t espalier_byte(const uint8_t *at, uint8_t in_flash) {
#if defined(__AVR__)
  return in_flash ? pgm_read_byte(at) : *at;
#elif defined(__XTENSA__) && (defined(ESP8266) || defined(ICACHE_FLASH))
  /* An ESP8266 faults on any load from flash but an aligned 32-bit one, which a compiler may narrow. */
  uint32_t loaded;
  (void)in_flash;
  __asm__ volatile("l32i %0, %1, 0" : "=r"(loaded) : "r"((uintptr_t)at & ~3u) : "memory");
  return (uint8_t)(loaded >> (uintptr_t)at % 4 * 8);
#else
  (void)in_flash;
  return *at;
#endif
}

static inline int32_t espalier_word(const espalier_array *array, espalier_index index) {
  const uint8_t width = array->width, in_flash = array->in_flash, *at = array->at + index * width;
  uint8_t byte = 0, place = 0;
  uint32_t word = 0;
  do {
    byte = place < width ? espalier_byte(at, in_flash) : (uint8_t)((int8_t)byte >> 7);
    if (place < width) at++;
    word = word >> 8 | (uint32_t)byte << 24;
  } while (++place < 4);
  return (int32_t)word;
}

/* A word that counts or indexes. Where an index has 16 bits, a word that does not fit becomes one that no check passes. */
static inline espalier_index espalier_item(const espalier_array *array, espalier_index index) {
  const int32_t word = espalier_word(array, index);
  if (sizeof index < sizeof word && (int16_t)(word >> 16) != (int16_t)word >> 15) return -0x7fff - 1;
  return (espalier_index)word;
}

/* Two words as one number, the high word first. */
static inline int64_t espalier_pair(const espalier_array *array, espalier_index index) {
  return (int64_t)espalier_word(array, index) * 0x100000000LL + (uint32_t)espalier_word(array, index + 1);
}

static inline int espalier_below(espalier_index index, espalier_index count) {
  return (size_t)index < (size_t)count;
}

/* Whether the bytes end with the CRC-32 of the others, which leaves this remainder. */
static inline int espalier_intact(const uint8_t *bytes, size_t length, uint8_t in_flash) {
  uint32_t crc = 0xffffffffUL;
  uint8_t bit;
  while (length--) {
    crc ^= espalier_byte(bytes++, in_flash);
    for (bit = 8; bit > 0; bit--) {
      const uint8_t low = crc & 1;
      crc >>= 1;
      if (low) crc ^= (uint32_t)0xedb88320UL;
    }
  }
  return crc == 0xdebb20e3UL;
}

static inline void espalier_copy(espalier_model *to, const espalier_model *from) {
#ifdef __AVR__
  *to = *from;
#else
  /* An assignment would link memcpy, which is a fifth of a small reader. */
  for (size_t at = 0; at < sizeof *to; at++) ((volatile uint8_t *)to)[at] = ((const uint8_t *)from)[at];
#endif
}

/* The id of a model that has been loaded, which is also bytes 16 to 19 of its update. */
static inline uint32_t espalier_model_id(const espalier_model *model) {
  return (uint32_t)espalier_word(model->arrays + ESPALIER_HEADER, 4);
}

static inline const char *espalier_status_name(espalier_status status) {
  switch (status) {
    case ESPALIER_OK: return "ok";
    case ESPALIER_TRUNCATED: return "truncated";
    case ESPALIER_MALFORMED: return "malformed";
    case ESPALIER_WRONG_VERSION: return "wrong version";
    case ESPALIER_WRONG_INTERFACE: return "wrong interface";
    case ESPALIER_TOO_LARGE: return "too large";
    case ESPALIER_OUT_OF_RANGE: return "out of range";
    case ESPALIER_CYCLIC: return "cyclic";
    case ESPALIER_NEEDS_FLOATS: return "needs floats";
    case ESPALIER_NEEDS_TERMS: return "needs terms";
    case ESPALIER_DAMAGED: return "damaged";
    case ESPALIER_NEEDS_ENSEMBLES: return "needs ensembles";
  }
  return "";
}

#endif
