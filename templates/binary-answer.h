/* ---- Answering, in whole numbers ---- */

/* Where the leaf that `input` reaches from `node` starts among the leaves. */
static inline espalier_index NAME_reader_leaf(const espalier_model *m, espalier_index node, const void *input) {
  const espalier_array *pool = m->arrays + ESPALIER_POOL;
  while (node >= 0) {
    const espalier_index test = espalier_item(m->arrays + ESPALIER_TESTS, node);
#if ESPALIER_IMAGE_TERMS
    const espalier_index width = test < 0 ? 0 : NAME_reader_width(test >> 1);
    const NAME_reader_key key = test < 0 ? NAME_total(m, -1 - test, input) : NAME_input_key(input, test >> 1);
#else
    const espalier_index width = NAME_reader_width(test >> 1);
    const NAME_reader_key key = NAME_input_key(input, test >> 1);
#endif
    const int32_t operand = espalier_word(m->arrays + ESPALIER_OPERANDS, node);
    uint8_t left;
    if (key == ESPALIER_MISSING) left = test & 1;
    else if (width == ESPALIER_NARROW) left = key <= operand;
    else if (ESPALIER_IMAGE_WIDE && width == ESPALIER_WIDE) left = key <= espalier_pair(pool, (espalier_index)operand);
    else left = (uint32_t)espalier_word(pool, (espalier_index)operand + ((espalier_index)key >> 5)) >> (key & 31) & 1;
    node = espalier_item(m->arrays + ESPALIER_CHILDREN, 2 * node + (left ^ 1));
  }
  return (-1 - node) * ESPALIER_STRIDE(m);
}

/* The leaf of a model that is one classifying tree. Its root is the first split, or else the first leaf. */
static inline espalier_index NAME_reader_only_leaf(const espalier_model *m, const void *input) {
  return NAME_reader_leaf(m, m->arrays[ESPALIER_TESTS].count > 0 ? 0 : -1, input);
}

#if ESPALIER_IMAGE_TOTALS && !ESPALIER_IMAGE_FLOATS
/* The index of the label. espalier's totals always fit, and unsigned addition makes any others wrap harmlessly. */
static inline espalier_index NAME_reader_choose(const espalier_model *m, const void *input) {
  const espalier_array *leaves = m->arrays + ESPALIER_LEAVES, *trees = m->arrays + ESPALIER_TREES;
  const espalier_array *threshold = m->arrays + ESPALIER_THRESHOLD;
  uint32_t totals[ESPALIER_IMAGE_LABELS];
  espalier_index at, i, favoured = -1, best = -1;
  for (i = 0; i < ESPALIER_IMAGE_LABELS; i++) {
    totals[i] = i < m->total_count ? (uint32_t)espalier_word(m->arrays + ESPALIER_BASE, i) : 0;
  }
  for (at = 0; at < trees->count; at += 2) {
    const espalier_index leaf = NAME_reader_leaf(m, espalier_item(trees, at), input), first = espalier_item(trees, at + 1);
    if (m->combine == ESPALIER_VOTE) totals[espalier_item(leaves, leaf)]++;
    else for (i = 0; i < m->stride; i++) totals[first + i] += (uint32_t)espalier_word(leaves, leaf + i);
  }
  if (threshold->count > 0) {
    favoured = espalier_item(threshold, 0);
    if ((int32_t)totals[m->total_count == 1 ? 0 : favoured] > espalier_pair(threshold, 1)) return favoured;
    if (m->total_count == 1) return 0;
  }
  for (i = 0; i < m->total_count; i++) {
    if (i != favoured && (best < 0 || (int32_t)totals[i] > (int32_t)totals[best])) best = i;
  }
  return best;
}
#endif

#if ESPALIER_IMAGE_FLOATS || ESPALIER_IMAGE_PROBABILITIES

/* ---- Answering, in floating point ---- */

static inline double NAME_reader_number(const espalier_array *array, espalier_index index, uint8_t arithmetic) {
  const int32_t word = espalier_word(array, index);
  if (arithmetic == ESPALIER_F32) {
    float number;
    memcpy(&number, &word, sizeof number);
    return (double)number;
  }
  if (arithmetic == ESPALIER_F64) {
    const int64_t bits = espalier_pair(array, index);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
  }
  return (double)word;
}

#if ESPALIER_IMAGE_TOTALS
/* Rounds as the model does. A volatile keeps -ffast-math from regrouping steps, and an x87 from keeping more bits. */
static inline double NAME_reader_round(const espalier_model *m, double exact) {
  volatile double rounded = m->arithmetic == ESPALIER_F32 ? (double)(float)exact : exact;
  return rounded;
}

static inline void NAME_reader_totals(const espalier_model *m, const void *input, double *totals) {
  const espalier_array *leaves = m->arrays + ESPALIER_LEAVES, *trees = m->arrays + ESPALIER_TREES;
  espalier_index at, i;
  for (i = 0; i < m->total_count; i++) totals[i] = NAME_reader_number(m->arrays + ESPALIER_BASE, i * m->width, m->arithmetic);
  for (at = 0; at < trees->count; at += 2) {
    const espalier_index leaf = NAME_reader_leaf(m, espalier_item(trees, at), input);
    double *total = totals + espalier_item(trees, at + 1);
    if (m->combine == ESPALIER_VOTE) totals[espalier_item(leaves, leaf)] += 1;
    else for (i = 0; i < m->stride; i += m->width, total++) {
      *total = NAME_reader_round(m, *total + NAME_reader_number(leaves, leaf + i, m->arithmetic));
    }
  }
}

static inline double NAME_reader_score(const espalier_model *m, double total) {
  const espalier_array *scale = m->arrays + ESPALIER_SCALE;
  const double product = NAME_reader_round(m, total * NAME_reader_number(scale, 0, ESPALIER_F64));
  return NAME_reader_round(m, product / NAME_reader_number(scale, 2, ESPALIER_F64));
}
#endif

#if ESPALIER_IMAGE_LABELS == 0
static inline double NAME_reader_value(const espalier_model *m, const void *input) {
  double value = 0;
#if ESPALIER_IMAGE_TERMS
  const espalier_array *linear = m->arrays + ESPALIER_LINEAR;
  if (linear->count > 0) {
    const espalier_index leaf = NAME_reader_leaf(m, espalier_item(m->arrays + ESPALIER_TREES, 0), input);
    const espalier_index first = espalier_item(linear, 3 * leaf);
    const int32_t low = espalier_word(linear, 3 * leaf + 1), high = espalier_word(linear, 3 * leaf + 2);
    const int64_t units = (int64_t)espalier_word(m->arrays + ESPALIER_LEAVES, leaf) + (first < 0 ? 0 : NAME_total(m, first, input) >> 10);
    value = (double)(units < low ? low : units > high ? high : (int32_t)units);
    return NAME_reader_score(m, (double)espalier_word(m->arrays + ESPALIER_BASE, 0) + value);
  }
#endif
  NAME_reader_totals(m, input, &value);
  value = NAME_reader_score(m, value);
  return m->link == ESPALIER_SQUARE ? NAME_reader_round(m, value * (value < 0 ? -value : value)) : value;
}
#elif ESPALIER_IMAGE_FLOATS
/* The index of the label, in any arithmetic. */
static inline espalier_index NAME_reader_choose(const espalier_model *m, const void *input) {
  const espalier_array *threshold = m->arrays + ESPALIER_THRESHOLD;
  double totals[ESPALIER_IMAGE_LABELS] = {0};
  espalier_index i, favoured = -1, best = -1;
  NAME_reader_totals(m, input, totals);
  if (threshold->count > 0) {
    const double above = m->arithmetic == ESPALIER_FIXED ? (double)espalier_pair(threshold, 1)
                                                         : NAME_reader_number(threshold, 1, ESPALIER_F64);
    favoured = espalier_item(threshold, 0);
    if (m->total_count == 1) return totals[0] > above;
    if (totals[favoured] > above) return favoured;
  }
  for (i = 0; i < m->total_count; i++) {
    totals[i] = NAME_reader_score(m, totals[i]);
    if (i != favoured && (best < 0 || totals[i] > totals[best])) best = i;
  }
  return best;
}
#endif

#if ESPALIER_IMAGE_PROBABILITIES && ESPALIER_IMAGE_TOTALS
/* e to the `x`, for an `x` of at most 0: a short series for a 1024th of it, squared ten times. */
static inline double NAME_reader_exp(double x) {
  double power = 1;
  int step;
  if (x < -64) return 0;
  for (step = 8; step > 0; step--) power = 1 + power * x / 1024 / step;
  for (step = 0; step < 10; step++) power *= power;
  return power;
}

static inline void NAME_reader_link(const espalier_model *m, double *shares) {
  double highest = -DBL_MAX, sum = 0;
  espalier_index i;
  for (i = 0; i < m->total_count; i++) {
    const double score = shares[i] = NAME_reader_score(m, shares[i]);
    if (score > highest) highest = score;
    if (m->link == ESPALIER_SIGMOID) {
      const double odds = NAME_reader_exp(score < 0 ? score : -score);
      shares[i] = (score < 0 ? odds : 1) / (1 + odds);
    }
  }
  if (m->link == ESPALIER_SOFTMAX) {
    for (i = 0; i < m->total_count; i++) sum += shares[i] = NAME_reader_exp(shares[i] - highest);
    for (i = 0; i < m->total_count; i++) shares[i] /= sum;
  }
#if ESPALIER_IMAGE_LABELS == 2
  if (m->total_count == 1) {
    shares[1] = shares[0];
    shares[0] = 1 - shares[1];
  }
#endif
}
#endif

#if ESPALIER_IMAGE_PROBABILITIES
/* Fills `shares` with one probability per label. */
static inline void NAME_reader_shares(const espalier_model *m, const void *input, double *shares) {
  espalier_index leaf, i;
#if ESPALIER_IMAGE_TOTALS
  if (m->combine != ESPALIER_TREE) {
    NAME_reader_totals(m, input, shares);
    NAME_reader_link(m, shares);
    return;
  }
#endif
  leaf = NAME_reader_only_leaf(m, input);
  for (i = 0; i < ESPALIER_IMAGE_LABELS; i++) shares[i] = NAME_reader_number(m->arrays + ESPALIER_LEAVES, leaf + 1 + i, ESPALIER_F32);
}
#endif

#endif

#if ESPALIER_IMAGE_LABELS > 0
/* The index of the label. */
static inline int32_t NAME_reader_place(const espalier_model *m, const void *input) {
#if ESPALIER_IMAGE_TOTALS
  if (m->combine != ESPALIER_TREE) return (int32_t)NAME_reader_choose(m, input);
#endif
  return (int32_t)espalier_item(m->arrays + ESPALIER_LEAVES, NAME_reader_only_leaf(m, input));
}
#endif

#undef ESPALIER_COMBINE
#undef ESPALIER_STRIDE
