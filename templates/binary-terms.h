/* The total of the terms from `first` to the end of their run. A reading that is one of its input's codes is missing. */
static inline int32_t NAME_total(const espalier_model *m, espalier_index first, const void *input) {
  const espalier_array *codes = m->arrays + ESPALIER_CODES, *terms = m->arrays + ESPALIER_TERMS;
  int32_t total = 0;
  for (espalier_index at = 4 * first;; at += 4) {
    const espalier_index word = espalier_item(terms, at), index = word >> 1;
    espalier_key key = NAME_input_key(input, index);
    for (espalier_index code = 0; code < codes->count; code += 3) {
      if (espalier_item(codes, code) == index && espalier_pair(codes, code + 1) == key) key = ESPALIER_MISSING;
    }
    if (key != ESPALIER_MISSING) {
      const uint32_t bits = NAME_key_bits(key, (int32_t)index);
      total += espalier_word(terms, at + 3) * NAME_quantise(bits, (int)espalier_item(terms, at + 1), espalier_word(terms, at + 2));
    }
    if (!(word & 1)) return total;
  }
}
