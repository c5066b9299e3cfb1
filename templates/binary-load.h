/* ---- Loading ---- */

#if ESPALIER_IMAGE_TOTALS
#define ESPALIER_COMBINE(m) ((m)->combine)
#define ESPALIER_STRIDE(m) ((m)->stride)
#else
#define ESPALIER_COMBINE(m) 0
#define ESPALIER_STRIDE(m) (ESPALIER_IMAGE_PROBABILITIES ? 1 + ESPALIER_IMAGE_LABELS : 1)
#endif

/* Inlined in its caller, a function would reach that one's variables by longer instructions. */
#ifdef __GNUC__
#define ESPALIER_APART static __attribute__((noinline, unused))
#else
#define ESPALIER_APART static
#endif

/* Finds the arrays that follow the header. It is false unless they take exactly the bytes that are `left`. */
static inline int NAME_reader_locate(espalier_model *m, size_t left, uint8_t has) {
  espalier_array *array = m->arrays;
  const uint8_t *at = array->at + 20, in_flash = array->in_flash;
  uint8_t which, width;
  for (which = ESPALIER_TESTS; which < (ESPALIER_IMAGE_TERMS ? 14 : ESPALIER_IMAGE_TOTALS ? 11 : 6); which++) {
    espalier_index count;
    array++;
    if (which >= ESPALIER_RULE && !(has & (which < ESPALIER_CODES ? ESPALIER_HAS_TOTALS : ESPALIER_HAS_TERMS))) {
      array->count = 0;
      continue;
    }
    if (left < 4) return 0;
    left -= 4;
    array->in_flash = in_flash;
    array->at = at + 1;
    array->width = 3;
    array->count = count = espalier_item(array, 0);
    array->width = width = espalier_byte(at, in_flash);
    array->at = at += 4;
    if (width < 1 || width > 4) return 0;
    do {
      if ((size_t)count > left) return 0;
      left -= (size_t)count;
      at += count;
    } while (--width);
  }
  return left == 0;
}

/* Whether a root or a child is one of the model's splits or leaves. */
static inline int NAME_reader_is_node(const espalier_model *m, espalier_index node) {
  return node < m->arrays[ESPALIER_TESTS].count && -1 - node < m->arrays[ESPALIER_LEAVES].count / ESPALIER_STRIDE(m);
}

#if ESPALIER_IMAGE_TOTALS
/* Reads how trees combine, which settles the number of totals and the size of a leaf. */
static inline uint8_t NAME_reader_read_rule(espalier_model *m, uint8_t has) {
  const espalier_array *rule = m->arrays + ESPALIER_RULE, *threshold = m->arrays + ESPALIER_THRESHOLD;
  const espalier_array *trees = m->arrays + ESPALIER_TREES;
  const espalier_index labels = ESPALIER_IMAGE_LABELS, bases = m->arrays[ESPALIER_BASE].count;
  espalier_index i, favoured = -1;
  m->combine = ESPALIER_TREE;
  m->stride = ESPALIER_IMAGE_PROBABILITIES ? 1 + labels : 1;
  if (!(has & ESPALIER_HAS_TOTALS)) return labels > 0 ? ESPALIER_OK : ESPALIER_OUT_OF_RANGE;
  if (rule->count != 3 || m->arrays[ESPALIER_SCALE].count != 4) return ESPALIER_OUT_OF_RANGE;
  for (i = 0; i < 3; i++) {
    if (!espalier_below(espalier_item(rule, i), i == 1 ? 3 : 4)) return ESPALIER_OUT_OF_RANGE;
  }
  m->combine = (uint8_t)espalier_item(rule, 0);
  m->arithmetic = (uint8_t)espalier_item(rule, 1);
  m->link = (uint8_t)espalier_item(rule, 2);
  if (m->arithmetic != ESPALIER_FIXED && !ESPALIER_IMAGE_FLOATS) return ESPALIER_NEEDS_FLOATS;
  if (m->combine == ESPALIER_TREE) return ESPALIER_OUT_OF_RANGE;
  if (labels == 0 && (m->combine != ESPALIER_SUM || m->link > ESPALIER_SQUARE)) return ESPALIER_OUT_OF_RANGE;
  m->width = m->arithmetic == ESPALIER_F64 ? 2 : 1;
  m->stride = m->combine == ESPALIER_VOTE ? 1 : m->combine == ESPALIER_SUM ? m->width : m->width * labels;
  if (threshold->count > 0) {
    favoured = espalier_item(threshold, 0);
    if (threshold->count != 3 || labels < 2 || !espalier_below(favoured, labels)) return ESPALIER_OUT_OF_RANGE;
  }
  m->total_count = labels;
  if (labels == 0 || (m->combine == ESPALIER_SUM && labels == 2 && favoured == 1 && bases == m->width)) m->total_count = 1;
  if (bases != m->total_count * m->width || trees->count == 0 || trees->count & 1) return ESPALIER_OUT_OF_RANGE;
  for (i = 0; i < trees->count; i += 2) {
    if (!NAME_reader_is_node(m, espalier_item(trees, i))) return ESPALIER_OUT_OF_RANGE;
    if (!espalier_below(espalier_item(trees, i + 1), m->combine == ESPALIER_SUM ? m->total_count : 1)) return ESPALIER_OUT_OF_RANGE;
  }
  return ESPALIER_OK;
}
#endif

#if ESPALIER_IMAGE_TERMS
static inline int NAME_reader_is_number(espalier_index input) {
  return espalier_below(input, ESPALIER_IMAGE_INPUTS) && NAME_reader_width(input) <= 0;
}

static inline int NAME_reader_within(const espalier_array *array, espalier_index index, int32_t least, int32_t most) {
  const int32_t word = espalier_word(array, index);
  return word >= least && word <= most;
}

/* A run ends within eight terms, so from any term on a total is under 2^29 in size. */
static inline int NAME_reader_terms_hold(const espalier_model *m) {
  const espalier_array *codes = m->arrays + ESPALIER_CODES, *terms = m->arrays + ESPALIER_TERMS;
  const espalier_array *linear = m->arrays + ESPALIER_LINEAR;
  espalier_index i, run = 0;
  if (codes->count % 3 != 0 || terms->count % 4 != 0 || linear->count % 3 != 0) return 0;
  for (i = 0; i < codes->count; i += 3) {
    if (!NAME_reader_is_number(espalier_item(codes, i))) return 0;
  }
  for (i = 0; i < terms->count; i += 4) {
    const espalier_index word = espalier_item(terms, i);
    run = word & 1 ? run + 1 : 0;
    if (run == 8 || !NAME_reader_is_number(word >> 1) || !NAME_reader_within(terms, i + 1, -100, 60)) return 0;
    if (!NAME_reader_within(terms, i + 2, -0x20000000L, 0x20000000L) || !NAME_reader_within(terms, i + 3, -8191, 8191)) return 0;
  }
  if (run > 0 || linear->count == 0) return run == 0;
#if ESPALIER_IMAGE_LABELS == 0
  for (i = 0; i < linear->count; i += 3) {
    if (!NAME_reader_within(linear, i, -1, (int32_t)(terms->count / 4 - 1))) return 0;
    if (espalier_word(linear, i + 1) > espalier_word(linear, i + 2)) return 0;
  }
  return linear->count / 3 == m->arrays[ESPALIER_LEAVES].count && m->arrays[ESPALIER_TREES].count == 2 &&
         m->arithmetic == ESPALIER_FIXED && m->link == ESPALIER_IDENTITY;
#else
  return 0;
#endif
}
#endif

/* Each split leads only to later ones, so every walk ends at a leaf. */
static inline uint8_t NAME_reader_check_nodes(const espalier_model *m) {
  const espalier_array *tests = m->arrays + ESPALIER_TESTS, *operands = m->arrays + ESPALIER_OPERANDS;
  const espalier_array *children = m->arrays + ESPALIER_CHILDREN, *leaves = m->arrays + ESPALIER_LEAVES;
  espalier_index i;
  if (operands->count != tests->count || (size_t)children->count != 2 * (size_t)tests->count) return ESPALIER_OUT_OF_RANGE;
  if (leaves->count == 0 || leaves->count % ESPALIER_STRIDE(m) != 0) return ESPALIER_OUT_OF_RANGE;
  for (i = 0; ESPALIER_COMBINE(m) <= ESPALIER_VOTE && i < leaves->count; i += ESPALIER_STRIDE(m)) {
    if (!espalier_below(espalier_item(leaves, i), ESPALIER_IMAGE_LABELS)) return ESPALIER_OUT_OF_RANGE;
  }
  for (i = 0; i < children->count; i++) {
    const espalier_index split = i >> 1, child = espalier_item(children, i), test = espalier_item(tests, split);
    espalier_index words;
    if (espalier_below(child, split + 1)) return ESPALIER_CYCLIC;
    if (!NAME_reader_is_node(m, child)) return ESPALIER_OUT_OF_RANGE;
    if (ESPALIER_IMAGE_TERMS && test < 0 && -1 - test < m->arrays[ESPALIER_TERMS].count / 4) continue;
    if (!espalier_below(test, 2 * ESPALIER_IMAGE_INPUTS)) return ESPALIER_OUT_OF_RANGE;
    words = NAME_reader_width(test >> 1);
    if (ESPALIER_IMAGE_WIDE && words == ESPALIER_WIDE) words = 2;
    if (words > 0) {
      const espalier_index start = espalier_item(operands, split);
      if (start < 0 || start > m->arrays[ESPALIER_POOL].count - words) return ESPALIER_OUT_OF_RANGE;
    }
  }
  return ESPALIER_OK;
}

/* Checks the update that the header of `m` points to, and fills in the rest of `m`. */
ESPALIER_APART uint8_t NAME_reader_check(espalier_model *m, size_t length) {
  const espalier_array *header = m->arrays + ESPALIER_HEADER;
  size_t stated;
  uint8_t has;
  if (length < 24) return ESPALIER_TRUNCATED;
  if (espalier_word(header, 0) != 0x70736500L) return ESPALIER_MALFORMED;
  stated = (size_t)espalier_item(header, 1);
  has = (uint8_t)(stated >> 8);
  if ((stated & ~(size_t)0x300) != 1) return ESPALIER_WRONG_VERSION;
  stated = (size_t)espalier_item(header, 2);
  if ((espalier_index)length < 0) return ESPALIER_TOO_LARGE;
  if (stated > length) return ESPALIER_TRUNCATED;
  if (stated < length) return ESPALIER_MALFORMED;
  if (!espalier_intact(header->at, length, header->in_flash)) return ESPALIER_DAMAGED;
  if ((uint32_t)espalier_word(header, 3) != ESPALIER_IMAGE_DIGEST) return ESPALIER_WRONG_INTERFACE;
  if (!ESPALIER_IMAGE_TERMS && has & ESPALIER_HAS_TERMS) return ESPALIER_NEEDS_TERMS;
  if (!ESPALIER_IMAGE_TOTALS && has & ESPALIER_HAS_TOTALS) return ESPALIER_NEEDS_ENSEMBLES;
  if (!NAME_reader_locate(m, length - 24, has)) return ESPALIER_OUT_OF_RANGE;
#if ESPALIER_IMAGE_TOTALS
  const uint8_t status = NAME_reader_read_rule(m, has);
  if (status != ESPALIER_OK) return status;
#endif
#if ESPALIER_IMAGE_TERMS
  if (!NAME_reader_terms_hold(m)) return ESPALIER_OUT_OF_RANGE;
#endif
  return NAME_reader_check_nodes(m);
}

/* Checks into a model of its own, so that a refusal leaves `model` as it was. */
static inline espalier_status NAME_reader_read(espalier_model *model, const void *bytes, size_t length, uint8_t in_flash) {
  espalier_model trial;
  espalier_status status;
  trial.arrays[ESPALIER_HEADER].at = (const uint8_t *)bytes;
  trial.arrays[ESPALIER_HEADER].width = 4;
  trial.arrays[ESPALIER_HEADER].in_flash = in_flash;
  status = (espalier_status)NAME_reader_check(&trial, length);
  if (status == ESPALIER_OK) espalier_copy(model, &trial);
  return status;
}

/* Checks an update, and points `model` into it. The bytes must then stay as they are. A refusal changes nothing. */
static inline espalier_status NAME_load(espalier_model *model, const void *bytes, size_t length) {
  return NAME_reader_read(model, bytes, length, 0);
}

/* The same, for an update in an AVR's PROGMEM. On other chips the two are alike. */
static inline espalier_status NAME_load_flash(espalier_model *model, const void *bytes, size_t length) {
#ifdef __AVR__
  return NAME_reader_read(model, bytes, length, 1);
#else
  return NAME_load(model, bytes, length);
#endif
}

#undef ESPALIER_APART
