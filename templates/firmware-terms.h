/* What version 2 of the format adds to the reader: sums and linear leaves. */

#ifndef ESPALIER_FIRMWARE_TERMS_2
#define ESPALIER_FIRMWARE_TERMS_2

static inline int espalier_within(espalier_parser *p, int32_t word, int32_t least, int32_t most) {
  return espalier_require(p, word >= least && word <= most, ESPALIER_OUT_OF_RANGE);
}

static inline void espalier_require_number(espalier_parser *p, const espalier_interface *device, int32_t input) {
  if (espalier_below(p, input, device->inputs)) espalier_require(p, device->widths[input] <= 0, ESPALIER_OUT_OF_RANGE);
}

static inline void espalier_read_codes(espalier_parser *p, espalier_model *m) {
  int32_t count, word;
  m->codes = espalier_array(p, "\"codes\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count % 3 == 0) espalier_require_number(p, m->device, word);
  }
  espalier_require(p, count % 3 == 0, ESPALIER_OUT_OF_RANGE);
  m->code_count = count / 3;
}

/* Gives the number of terms. A run ends within eight, so from any term on a total is under 2^29 in size. */
static inline int32_t espalier_read_terms(espalier_parser *p, espalier_model *m) {
  int32_t count, word, run = 0;
  m->terms = espalier_array(p, "\"terms\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count % 4 == 0) {
      espalier_require_number(p, m->device, word < 0 ? word : word / 2);
      run = word & 1 ? run + 1 : 0;
      espalier_below(p, run, 8);
    } else if (count % 4 == 1) espalier_within(p, word, -100, 60);
    else if (count % 4 == 2) espalier_within(p, word, -0x20000000L, 0x20000000L);
    else espalier_within(p, word, -8191, 8191);
  }
  espalier_require(p, count % 4 == 0 && run == 0, ESPALIER_OUT_OF_RANGE);
  return count / 4;
}

static inline void espalier_read_linear(espalier_parser *p, espalier_model *m, int32_t term_count) {
  const int32_t *linear = espalier_array(p, "\"linear\"");
  int32_t count, word, low = 0;
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count % 3 == 0) espalier_within(p, word, -1, term_count - 1);
    else if (count % 3 == 1) low = word;
    else espalier_require(p, word >= low, ESPALIER_OUT_OF_RANGE);
  }
  if (count == 0) return;
  espalier_require(p, count % 3 == 0 && count / 3 == m->leaf_count && m->tree_count == 1, ESPALIER_OUT_OF_RANGE);
  espalier_require(p, m->device->labels == 0 && m->arithmetic == ESPALIER_FIXED && m->link == ESPALIER_IDENTITY,
                   ESPALIER_OUT_OF_RANGE);
  m->linear = linear;
}

/* Reads the arrays that follow the trees, and gives the number of terms. */
static inline int32_t espalier_read_version_2(espalier_parser *p, espalier_model *m) {
  int32_t term_count;
  espalier_read_codes(p, m);
  term_count = espalier_read_terms(p, m);
  espalier_read_linear(p, m, term_count);
  return term_count;
}

/* The key of a term's input, which is missing when it is one of that input's codes. */
static inline espalier_key espalier_operand(const espalier_model *m, int32_t index, const void *input) {
  const espalier_key key = m->device->key(input, index);
  const int32_t *code = m->codes;
  int32_t left;
  for (left = m->code_count; left > 0; left--, code += 3) {
    if (code[0] == index && espalier_pair(code + 1) == key) return ESPALIER_MISSING;
  }
  return key;
}

#if DBL_MANT_DIG == 53

/* The value of a model whose leaves may be linear. */
static inline double espalier_linear_value(const espalier_model *m, const void *input) {
  const int32_t *leaf, *linear;
  int64_t units;
  if (!m->linear) return espalier_value(m, input);
  leaf = espalier_leaf(m, 0, input);
  linear = m->linear + 3 * (leaf - m->leaves);
  units = (int64_t)*leaf + (linear[0] < 0 ? 0 : m->total(m, linear[0], input) >> 10);
  if (units < linear[1]) units = linear[1];
  if (units > linear[2]) units = linear[2];
  return espalier_score(m, (double)*m->base + (double)(int32_t)units);
}

#endif
#endif
