/* A float's key is its magnitude's bits, with its sign. Only bits are read, so -ffast-math cannot hide a NaN. */
static inline NAME_reader_key NAME_reader_f32_key(const float *reading) {
  union { float number; uint32_t bits; } both;
  int32_t size;
  both.number = *reading;
  size = (int32_t)(both.bits & 0x7fffffffUL);
  if (size > 0x7f800000L) return ESPALIER_MISSING;
  return both.bits >> 31 ? -size : size;
}

#if ESPALIER_IMAGE_WIDE && DBL_MANT_DIG == 53
static inline NAME_reader_key NAME_reader_f64_key(const double *reading) {
  uint64_t bits;
  int64_t size;
  memcpy(&bits, reading, sizeof bits);
  size = (int64_t)(bits & 0x7fffffffffffffffULL);
  if (size > 0x7ff0000000000000LL) return ESPALIER_MISSING;
  return bits >> 63 ? -size : size;
}
#endif

/* After an input's `count` categories come the codes for unknown, which any stray code also means, and for missing. */
static inline NAME_reader_key NAME_reader_category_key(NAME_reader_key code, int32_t count) {
  if (code == count + 1) return ESPALIER_MISSING;
  return code >= 0 && code < count ? code : count;
}
