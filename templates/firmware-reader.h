/* The reader of espalier's firmware JSON, version 1: C99 that also compiles as C++, with no heap, recursion or libm. */

#ifndef ESPALIER_FIRMWARE_READER_1
#define ESPALIER_FIRMWARE_READER_1

#include <float.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum {
  ESPALIER_OK,
  ESPALIER_TRUNCATED,       /* The text ends early. */
  ESPALIER_MALFORMED,       /* It is not firmware JSON. */
  ESPALIER_WRONG_VERSION,   /* It is another version of the format. */
  ESPALIER_WRONG_INTERFACE, /* It was made for other inputs, category codes or labels. */
  ESPALIER_TOO_LARGE,       /* It does not fit the buffer. */
  ESPALIER_OUT_OF_RANGE,    /* A number, an index or the length of an array is out of range. */
  ESPALIER_CYCLIC,          /* A split leads back to itself or to an earlier one. */
  ESPALIER_NEEDS_FLOATS,    /* It sums in floating point, which this image leaves out. */
  ESPALIER_NEEDS_TERMS,     /* It has sums or linear leaves, which this image leaves out. */
  ESPALIER_DAMAGED          /* It does not match its own checksum. */
} espalier_status;

/* A reading as a whole number that sorts as the reading does, so that no split needs floating point. */
typedef int64_t espalier_key;

#define ESPALIER_MISSING (-0x7fffffffffffffffLL - 1)

/* How a split on an input holds its test. A width above zero is the number of words in a set of categories. */
enum { ESPALIER_NARROW = 0, ESPALIER_WIDE = -1 };

/* What an image was built for. A model is checked against this, and never the other way round. */
typedef struct {
  uint32_t checksum; /* The CRC-32 of the "interface" object, without the space between its tokens. */
  int32_t inputs;
  const int32_t *widths;
  espalier_key (*key)(const void *input, int32_t index);
  int32_t labels; /* 0 for a value. */
  uint8_t probabilities;
  uint8_t floats; /* Whether the image can sum in floating point. */
} espalier_interface;

enum { ESPALIER_TREE, ESPALIER_VOTE, ESPALIER_SUM, ESPALIER_SHARES };
enum { ESPALIER_FIXED, ESPALIER_F32, ESPALIER_F64 };
enum { ESPALIER_IDENTITY, ESPALIER_SQUARE, ESPALIER_SIGMOID, ESPALIER_SOFTMAX };

struct espalier_model;

/* The total of the terms from `first` to the end of their run. */
typedef int32_t espalier_totaller(const struct espalier_model *m, int32_t first, const void *input);

/* A loaded model. It points into the buffer that it was loaded to, and not into the text. */
typedef struct espalier_model {
  const espalier_interface *device;
  const int32_t *scale, *threshold, *base, *leaves, *pool, *splits, *trees;
  int32_t width;  /* Words in one of the model's numbers. */
  int32_t stride; /* Words in a leaf. */
  int32_t total_count, leaf_count, pool_count, tree_count;
  uint8_t combine, arithmetic, link, has_threshold;
  espalier_totaller *total; /* This and the rest serve only version 2. */
  const int32_t *codes, *terms, *linear;
  int32_t code_count;
} espalier_model;

/* ---- Loading ---- */

/* The first fault sticks, and every later step then does nothing. */
typedef struct {
  const char *at, *end;
  int32_t *buffer; /* NULL while the text is only being checked. */
  int32_t used, words;
  espalier_status status;
  uint32_t crc; /* Of the model's choices and words so far. */
} espalier_parser;

/* As the last word but one of the pool, this says that the last is the model's checksum. */
#define ESPALIER_CHECKSUM_MARK 2146804681L

/* Reads what version 2 adds, and gives the number of terms. An image without one links none of that code. */
typedef int32_t espalier_terms_reader(espalier_parser *p, espalier_model *m);

static inline int espalier_require(espalier_parser *p, int holds, espalier_status fault) {
  if (!holds && p->status == ESPALIER_OK) p->status = fault;
  return p->status == ESPALIER_OK;
}

/* Adds the low `bits` of `data` to a CRC-32. */
static inline uint32_t espalier_crc(uint32_t crc, uint32_t data, int bits) {
  for (crc ^= data; bits > 0; bits--) crc = crc & 1 ? (crc >> 1) ^ (uint32_t)0xedb88320UL : crc >> 1;
  return crc;
}

static inline void espalier_skip_space(espalier_parser *p) {
  while (p->at < p->end && (*p->at == ' ' || *p->at == '\n' || *p->at == '\r' || *p->at == '\t')) p->at++;
}

static inline int espalier_accept(espalier_parser *p, const char *token) {
  const char *at;
  espalier_skip_space(p);
  for (at = p->at; *token; at++, token++) {
    if (!espalier_require(p, at < p->end, ESPALIER_TRUNCATED) || *at != *token) return 0;
  }
  p->at = at;
  return 1;
}

static inline void espalier_expect(espalier_parser *p, const char *token) {
  espalier_require(p, espalier_accept(p, token), ESPALIER_MALFORMED);
}

static inline void espalier_field(espalier_parser *p, const char *name) {
  espalier_expect(p, ",");
  espalier_expect(p, name);
  espalier_expect(p, ":");
}

/* A field that holds one of `words`, each of which ends in a zero byte. */
static inline uint8_t espalier_choice(espalier_parser *p, const char *name, const char *words) {
  uint8_t index = 0;
  espalier_field(p, name);
  for (; *words; words += strlen(words) + 1, index++) {
    if (!espalier_accept(p, words)) continue;
    p->crc = espalier_crc(p->crc, index, 32);
    return index;
  }
  espalier_require(p, 0, ESPALIER_MALFORMED);
  return 0;
}

static inline int32_t espalier_integer(espalier_parser *p) {
  const int negative = espalier_accept(p, "-");
  const char *first = p->at;
  uint32_t size = 0;
  for (; p->at < p->end && *p->at >= '0' && *p->at <= '9'; p->at++) {
    if (!espalier_require(p, size <= 0x80000000UL / 10, ESPALIER_OUT_OF_RANGE)) return 0;
    size = size * 10 + (uint32_t)(*p->at - '0');
  }
  espalier_require(p, p->at < p->end, ESPALIER_TRUNCATED);
  espalier_require(p, p->at > first && (*first != '0' || p->at == first + 1), ESPALIER_MALFORMED);
  if (!espalier_require(p, size <= (negative ? 0x80000000UL : 0x7fffffffUL), ESPALIER_OUT_OF_RANGE)) return 0;
  return negative && size > 0 ? -(int32_t)(size - 1) - 1 : (int32_t)size;
}

/* The CRC-32 of the object that comes next, without the space between its tokens. */
static inline uint32_t espalier_checksum(espalier_parser *p) {
  uint32_t crc = 0xffffffffUL;
  size_t depth = 0;
  int quoted = 0, escaped = 0;
  do {
    char next;
    if (!quoted) espalier_skip_space(p);
    if (!espalier_require(p, p->at < p->end, ESPALIER_TRUNCATED)) return 0;
    next = *p->at++;
    if (next == '"' && !escaped) quoted = !quoted;
    escaped = quoted && !escaped && next == '\\';
    if (!quoted && next == '{') depth++;
    if (!quoted && next == '}' && depth > 0) depth--;
    crc = espalier_crc(crc, (uint8_t)next, 8);
  } while (depth > 0);
  return ~crc;
}

/* Opens an array, and says where its words will be. */
static inline const int32_t *espalier_array(espalier_parser *p, const char *name) {
  espalier_field(p, name);
  espalier_expect(p, "[");
  return p->buffer ? p->buffer + p->used : NULL;
}

/* Reads the item at `index` of the open array. It is false once the array or the parse has ended. */
static inline int espalier_item(espalier_parser *p, int32_t index, int32_t *word) {
  if (espalier_accept(p, "]")) return 0;
  if (index > 0) espalier_expect(p, ",");
  *word = espalier_integer(p);
  if (!espalier_require(p, p->used < p->words, ESPALIER_OUT_OF_RANGE)) return 0;
  if (p->buffer) p->buffer[p->used] = *word;
  p->used++;
  p->crc = espalier_crc(p->crc, (uint32_t)*word, 32);
  return 1;
}

/* Reads an array in which any word will do, and gives its length. */
static inline int32_t espalier_words(espalier_parser *p, const char *name, const int32_t **start) {
  int32_t count = 0, word;
  *start = espalier_array(p, name);
  while (espalier_item(p, count, &word)) count++;
  return count;
}

static inline int espalier_below(espalier_parser *p, int32_t index, int32_t count) {
  return espalier_require(p, index >= 0 && index < count, ESPALIER_OUT_OF_RANGE);
}

/* Gives the version. */
static inline int32_t espalier_read_heading(espalier_parser *p, const espalier_interface *device, size_t capacity,
                                            int takes_terms) {
  int32_t version;
  espalier_expect(p, "{");
  espalier_expect(p, "\"format\"");
  espalier_expect(p, ":");
  espalier_expect(p, "\"espalier-firmware\"");
  espalier_field(p, "\"version\"");
  version = espalier_integer(p);
  espalier_require(p, version == 1 || (version == 2 && takes_terms),
                   version == 2 ? ESPALIER_NEEDS_TERMS : ESPALIER_WRONG_VERSION);
  espalier_field(p, "\"interface\"");
  espalier_require(p, espalier_checksum(p) == device->checksum, ESPALIER_WRONG_INTERFACE);
  espalier_field(p, "\"words\"");
  p->words = espalier_integer(p);
  espalier_require(p, p->words > 0, ESPALIER_OUT_OF_RANGE);
  espalier_require(p, (uint32_t)p->words <= capacity, ESPALIER_TOO_LARGE);
  return version;
}

/* Reads how trees combine, which settles the number of totals and the size of a leaf. */
static inline void espalier_read_rule(espalier_parser *p, espalier_model *m) {
  const int32_t labels = m->device->labels;
  int32_t count, word, favoured = -1, wanted = labels;
  m->combine = espalier_choice(p, "\"combine\"", "\"tree\"\0\"vote\"\0\"sum\"\0\"shares\"\0");
  m->arithmetic = espalier_choice(p, "\"arithmetic\"", "\"fixed\"\0\"f32\"\0\"f64\"\0");
  m->link = espalier_choice(p, "\"link\"", "\"identity\"\0\"square\"\0\"sigmoid\"\0\"softmax\"\0");
  espalier_require(p, m->arithmetic == ESPALIER_FIXED || m->device->floats, ESPALIER_NEEDS_FLOATS);
  espalier_require(p, labels > 0 || (m->combine == ESPALIER_SUM && m->link <= ESPALIER_SQUARE), ESPALIER_OUT_OF_RANGE);
  m->width = m->arithmetic == ESPALIER_F64 ? 2 : 1;
  m->stride = 1;
  if (m->combine == ESPALIER_TREE && m->device->probabilities) m->stride += labels;
  if (m->combine == ESPALIER_SUM) m->stride = m->width;
  if (m->combine == ESPALIER_SHARES && labels > 0) m->stride = m->width * labels;

  count = espalier_words(p, "\"scale\"", &m->scale);
  espalier_require(p, count == (m->combine == ESPALIER_TREE ? 0 : 4), ESPALIER_OUT_OF_RANGE);

  m->threshold = espalier_array(p, "\"threshold\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count == 0 && espalier_below(p, word, labels)) favoured = word;
  }
  m->has_threshold = count > 0;
  espalier_require(p, count == 0 || (count == 3 && labels > 1), ESPALIER_OUT_OF_RANGE);

  count = espalier_words(p, "\"base\"", &m->base);
  if (m->combine == ESPALIER_TREE) wanted = 0;
  if (labels == 0 || (m->combine == ESPALIER_SUM && labels == 2 && favoured == 1 && count == m->width)) wanted = 1;
  m->total_count = wanted;
  espalier_require(p, count == wanted * m->width, ESPALIER_OUT_OF_RANGE);
}

static inline void espalier_read_leaves(espalier_parser *p, espalier_model *m) {
  int32_t count, word;
  m->leaves = espalier_array(p, "\"leaves\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (m->combine <= ESPALIER_VOTE && count % m->stride == 0) espalier_below(p, word, m->device->labels);
  }
  espalier_require(p, count % m->stride == 0, ESPALIER_OUT_OF_RANGE);
  m->leaf_count = count / m->stride;
}

/*
 * Reads the pool, and says whether it ends in a checksum. Only the mark decides that, so damage to one word either
 * leaves the checksum in force or leaves the model whole.
 */
static inline int espalier_read_pool(espalier_parser *p, espalier_model *m, uint32_t *checksum) {
  int32_t count, word, last = 0;
  uint32_t crc = p->crc, before_last = crc;
  int marked = 0;
  m->pool = espalier_array(p, "\"pool\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    marked = last == ESPALIER_CHECKSUM_MARK;
    last = word;
    before_last = crc;
    crc = p->crc;
  }
  m->pool_count = marked ? count - 2 : count;
  *checksum = (uint32_t)last;
  p->crc = before_last;
  return marked;
}

/*
 * Reads the splits and gives their number. Each leads only to later ones, so every walk ends at a leaf. Where sums are
 * allowed, `last_sum` is raised to the last term at which one starts.
 */
static inline int32_t espalier_read_splits(espalier_parser *p, espalier_model *m, int32_t *last_sum) {
  int32_t count, word, needed = 0, furthest = -1;
  m->splits = espalier_array(p, "\"splits\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count % 4 == 0 && word < 0 && last_sum) {
      if (-1 - word > *last_sum) *last_sum = -1 - word;
      needed = 0;
    } else if (count % 4 == 0) {
      if (espalier_below(p, word, 2 * m->device->inputs)) needed = m->device->widths[word / 2];
      if (needed == ESPALIER_WIDE) needed = 2;
    } else if (count % 4 == 1) {
      if (needed > 0) espalier_below(p, word, m->pool_count - needed + 1);
    } else if (word < 0) {
      espalier_below(p, -1 - word, m->leaf_count);
    } else {
      espalier_require(p, word > count / 4, ESPALIER_CYCLIC);
      if (word > furthest) furthest = word;
    }
  }
  espalier_require(p, count % 4 == 0 && furthest < count / 4, ESPALIER_OUT_OF_RANGE);
  return count / 4;
}

static inline void espalier_read_trees(espalier_parser *p, espalier_model *m, int32_t split_count) {
  int32_t count, word;
  m->trees = espalier_array(p, "\"trees\"");
  for (count = 0; espalier_item(p, count, &word); count++) {
    if (count % 2 == 1) espalier_below(p, word, m->combine == ESPALIER_SUM ? m->total_count : 1);
    else if (word < 0) espalier_below(p, -1 - word, m->leaf_count);
    else espalier_below(p, word, split_count);
  }
  espalier_require(p, m->combine == ESPALIER_TREE ? count == 2 : count > 0 && count % 2 == 0, ESPALIER_OUT_OF_RANGE);
  m->tree_count = count / 2;
}

static inline espalier_status espalier_parse(espalier_model *m, const char *text, size_t length, int32_t *buffer,
                                             size_t capacity, espalier_terms_reader *read_terms) {
  espalier_parser p = {text, text + length, buffer, 0, 0, ESPALIER_OK, 0xffffffffUL};
  const int has_terms = espalier_read_heading(&p, m->device, capacity, read_terms != NULL) == 2 && read_terms;
  int32_t last_sum = -1;
  uint32_t checksum;
  int has_checksum;
  if (p.status != ESPALIER_OK) return p.status;
  espalier_read_rule(&p, m);
  espalier_read_leaves(&p, m);
  has_checksum = espalier_read_pool(&p, m, &checksum);
  espalier_read_trees(&p, m, espalier_read_splits(&p, m, has_terms ? &last_sum : NULL));
  if (has_terms) espalier_require(&p, last_sum < read_terms(&p, m), ESPALIER_OUT_OF_RANGE);
  espalier_expect(&p, "}");
  espalier_skip_space(&p);
  espalier_require(&p, p.at == p.end, ESPALIER_MALFORMED);
  espalier_require(&p, p.used == p.words, ESPALIER_OUT_OF_RANGE);
  espalier_require(&p, !has_checksum || checksum == (uint32_t)~p.crc, ESPALIER_DAMAGED);
  return p.status;
}

/*
 * Loads `length` bytes of `text` into `buffer`, which has room for `capacity` words. The whole text is checked before
 * a word is stored, so a refusal changes neither `model` nor `buffer`, even when they hold the running model.
 */
static inline espalier_status espalier_read_with(espalier_model *model, const espalier_interface *device,
                                                 const char *text, size_t length, int32_t *buffer, size_t capacity,
                                                 espalier_terms_reader *read_terms, espalier_totaller *total) {
  espalier_model loaded;
  espalier_status status = length > 0 ? ESPALIER_OK : ESPALIER_TRUNCATED;
  memset(&loaded, 0, sizeof loaded);
  loaded.device = device;
  loaded.total = total;
  if (status == ESPALIER_OK) status = espalier_parse(&loaded, text, length, NULL, capacity, read_terms);
  if (status == ESPALIER_OK) status = espalier_parse(&loaded, text, length, buffer, capacity, read_terms);
  if (status == ESPALIER_OK) *model = loaded;
  return status;
}

/* The same, for an image that takes no sums or linear leaves. */
static inline espalier_status espalier_read(espalier_model *model, const espalier_interface *device, const char *text,
                                            size_t length, int32_t *buffer, size_t capacity) {
  return espalier_read_with(model, device, text, length, buffer, capacity, NULL, NULL);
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
  }
  return "";
}

/* ---- Answering, in whole numbers ---- */

/* A float's key is its magnitude's bits, with its sign. Only bits are read, so -ffast-math cannot hide a NaN. */
static inline espalier_key espalier_f32_key(const float *reading) {
  uint32_t bits;
  int32_t size;
  memcpy(&bits, reading, sizeof bits);
  size = (int32_t)(bits & 0x7fffffffUL);
  if (size > 0x7f800000L) return ESPALIER_MISSING;
  return bits >> 31 ? -size : size;
}

/* After an input's `count` categories come the codes for unknown, which any stray code also means, and for missing. */
static inline espalier_key espalier_category_key(espalier_key code, int32_t count) {
  if (code == count + 1) return ESPALIER_MISSING;
  return code >= 0 && code < count ? code : count;
}

/* Two words as one number, the high word first. */
static inline int64_t espalier_pair(const int32_t *words) {
  return (int64_t)words[0] * 0x100000000LL + (uint32_t)words[1];
}

/* The leaf of a tree that `input` reaches. */
static inline const int32_t *espalier_leaf(const espalier_model *m, int32_t tree, const void *input) {
  int32_t node = m->trees[2 * tree];
  while (node >= 0) {
    const int32_t *split = m->splits + 4 * node;
    const int32_t width = split[0] < 0 ? (int32_t)ESPALIER_NARROW : m->device->widths[split[0] >> 1];
    const espalier_key key = split[0] < 0 ? m->total(m, -1 - split[0], input) : m->device->key(input, split[0] >> 1);
    int left;
    if (key == ESPALIER_MISSING) left = (int)(split[0] & 1);
    else if (width == ESPALIER_NARROW) left = key <= split[1];
    else if (width == ESPALIER_WIDE) left = key <= espalier_pair(m->pool + split[1]);
    else left = (int)((uint32_t)m->pool[split[1] + ((int32_t)key >> 5)] >> ((int32_t)key & 31) & 1);
    node = split[left ? 2 : 3];
  }
  return m->leaves + (-1 - node) * m->stride;
}

/* espalier's totals always fit. Those of a damaged model wrap round, which unsigned addition makes harmless. */
static inline void espalier_add(int32_t *total, int32_t amount) {
  *total = (int32_t)((uint32_t)*total + (uint32_t)amount);
}

/* The index of the label, for a model in fixed point. `totals` is scratch space, one per label. */
static inline int32_t espalier_choose_fixed(const espalier_model *m, const void *input, int32_t *totals) {
  const int32_t favoured = m->has_threshold ? m->threshold[0] : -1;
  int32_t tree, i, best = -1;
  if (m->combine == ESPALIER_TREE) return *espalier_leaf(m, 0, input);
  memcpy(totals, m->base, (size_t)m->total_count * sizeof *totals);
  for (tree = 0; tree < m->tree_count; tree++) {
    const int32_t *leaf = espalier_leaf(m, tree, input);
    if (m->combine == ESPALIER_VOTE) espalier_add(totals + *leaf, 1);
    else for (i = 0; i < m->stride; i++) espalier_add(totals + m->trees[2 * tree + 1] + i, leaf[i]);
  }
  if (favoured >= 0 && m->total_count == 1) return totals[0] > espalier_pair(m->threshold + 1);
  if (favoured >= 0 && totals[favoured] > espalier_pair(m->threshold + 1)) return favoured;
  for (i = 0; i < m->total_count; i++) {
    if (i != favoured && (best < 0 || totals[i] > totals[best])) best = i;
  }
  return best;
}

/* ---- Answering, in floating point: linked only when called, and exact only where a double has 64 bits ---- */

#if DBL_MANT_DIG == 53

static inline espalier_key espalier_f64_key(const double *reading) {
  uint64_t bits;
  int64_t size;
  memcpy(&bits, reading, sizeof bits);
  size = (int64_t)(bits & 0x7fffffffffffffffULL);
  if (size > 0x7ff0000000000000LL) return ESPALIER_MISSING;
  return bits >> 63 ? -size : size;
}

static inline double espalier_number(const int32_t *words, uint8_t arithmetic) {
  if (arithmetic == ESPALIER_F32) {
    float number;
    memcpy(&number, words, sizeof number);
    return (double)number;
  }
  if (arithmetic == ESPALIER_F64) {
    const int64_t bits = espalier_pair(words);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
  }
  return (double)*words;
}

/* Rounds as the model does. A volatile keeps -ffast-math from regrouping steps, and an x87 from keeping more bits. */
static inline double espalier_round(const espalier_model *m, double exact) {
  volatile double rounded = m->arithmetic == ESPALIER_F32 ? (double)(float)exact : exact;
  return rounded;
}

static inline void espalier_totals(const espalier_model *m, const void *input, double *totals) {
  int32_t tree, i;
  for (i = 0; i < m->total_count; i++) totals[i] = espalier_number(m->base + i * m->width, m->arithmetic);
  for (tree = 0; tree < m->tree_count; tree++) {
    const int32_t *leaf = espalier_leaf(m, tree, input);
    double *total = totals + m->trees[2 * tree + 1];
    if (m->combine == ESPALIER_VOTE) totals[*leaf] += 1;
    else for (i = 0; i < m->stride; i += m->width, total++) {
      *total = espalier_round(m, *total + espalier_number(leaf + i, m->arithmetic));
    }
  }
}

static inline double espalier_score(const espalier_model *m, double total) {
  const double product = espalier_round(m, total * espalier_number(m->scale, ESPALIER_F64));
  return espalier_round(m, product / espalier_number(m->scale + 2, ESPALIER_F64));
}

static inline double espalier_value(const espalier_model *m, const void *input) {
  double value = 0;
  espalier_totals(m, input, &value);
  value = espalier_score(m, value);
  return m->link == ESPALIER_SQUARE ? espalier_round(m, value * (value < 0 ? -value : value)) : value;
}

/* The index of the label, in any arithmetic. `totals` is scratch space, one per label. */
static inline int32_t espalier_choose(const espalier_model *m, const void *input, double *totals) {
  const int32_t favoured = m->has_threshold ? m->threshold[0] : -1;
  int32_t i, best = -1;
  if (m->combine == ESPALIER_TREE) return *espalier_leaf(m, 0, input);
  espalier_totals(m, input, totals);
  if (favoured >= 0) {
    const double above = m->arithmetic == ESPALIER_FIXED ? (double)espalier_pair(m->threshold + 1)
                                                         : espalier_number(m->threshold + 1, ESPALIER_F64);
    if (m->total_count == 1) return totals[0] > above;
    if (totals[favoured] > above) return favoured;
  }
  for (i = 0; i < m->total_count; i++) {
    totals[i] = espalier_score(m, totals[i]);
    if (i != favoured && (best < 0 || totals[i] > totals[best])) best = i;
  }
  return best;
}

/* e to the `x`, for an `x` of at most 0: a short series for a 1024th of it, squared ten times. */
static inline double espalier_exp(double x) {
  double power = 1;
  int step;
  if (x < -64) return 0;
  for (step = 8; step > 0; step--) power = 1 + power * x / 1024 / step;
  for (step = 0; step < 10; step++) power *= power;
  return power;
}

/* Fills `shares` with one probability per label. */
static inline void espalier_shares(const espalier_model *m, const void *input, double *shares) {
  double highest = -DBL_MAX, sum = 0;
  int32_t i;
  if (m->combine == ESPALIER_TREE) {
    const int32_t *leaf = espalier_leaf(m, 0, input);
    for (i = 1; i < m->stride; i++) shares[i - 1] = espalier_number(leaf + i, ESPALIER_F32);
    return;
  }
  espalier_totals(m, input, shares);
  for (i = 0; i < m->total_count; i++) {
    const double score = shares[i] = espalier_score(m, shares[i]);
    if (score > highest) highest = score;
    if (m->link == ESPALIER_SIGMOID) {
      const double odds = espalier_exp(score < 0 ? score : -score);
      shares[i] = (score < 0 ? odds : 1) / (1 + odds);
    }
  }
  if (m->link == ESPALIER_SOFTMAX) {
    for (i = 0; i < m->total_count; i++) sum += shares[i] = espalier_exp(shares[i] - highest);
    for (i = 0; i < m->total_count; i++) shares[i] /= sum;
  }
  if (m->total_count < m->device->labels) {
    shares[1] = shares[0];
    shares[0] = 1 - shares[1];
  }
}

#endif
#endif
