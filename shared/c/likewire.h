/* likewire's encoder for microcontrollers: UTF-8 text in, a code of at most 20 bytes out.
 *
 * C99, with no heap, no floating point and no library but <string.h>. It keeps no state of its own, so any number of
 * encoders can share a table. The fields of a table and of an encoder are private, but for those described here.
 */
#ifndef LIKEWIRE_H
#define LIKEWIRE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LIKEWIRE_CODE_BYTES 20

typedef enum {
    LIKEWIRE_OK,
    LIKEWIRE_BAD_TABLE,    /* not a table, cut short or damaged */
    LIKEWIRE_NEWER_TABLE,  /* exported by a newer likewire */
    LIKEWIRE_BAD_UTF8,
    LIKEWIRE_BAD_CHARACTER /* the table does not handle the encoder's `refused` */
} likewire_status;

typedef struct {
    uint8_t size;
    uint8_t bytes[LIKEWIRE_CODE_BYTES];
} likewire_code;

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
} likewire_section;

typedef struct {
    char model[33]; /* the model's id, as a string */
    uint8_t method, budget, setting, spans, appeal_bits, number_bits;
    uint32_t listed, topics, entries;
    likewire_section sections[8];
    uint32_t *index;
} likewire_table;

typedef struct {
    uint32_t point, lower;
    uint16_t value;
    uint8_t kind, role;
} likewire_character;

typedef struct {
    uint32_t refused; /* after LIKEWIRE_BAD_CHARACTER, the code point at fault */
    const likewire_table *table;
    likewire_status status;

    uint8_t held[67], held_size, in_address;

    uint32_t partial, least;
    uint8_t missing;

    likewire_character pending;
    uint16_t order;
    uint8_t after_mark;

    uint8_t token[128], run;
    uint32_t size, length, window[2];

    uint32_t tokens;
    uint64_t best[16];
    uint32_t seen[2048];
} likewire_encoder;

/* Checks what `likewire model export --c` wrote. The bytes are read in place, so they must outlast the table. */
likewire_status likewire_open(likewire_table *table, const void *bytes, size_t size);

/* Optional, where RAM is plentiful: gives the table a hash index, which makes encoding many times faster.
 * `index` has `likewire_index_items(table)` items, and must outlast the table. */
size_t likewire_index_items(const likewire_table *table);
void likewire_index(likewire_table *table, uint32_t *index);

/* For each document: begin, write any number of pieces, and finish. A piece may end anywhere, even within a character.
 * After an error, further pieces are ignored, and finishing gives that error and a code of size 0. */
void likewire_begin(likewire_encoder *encoder, const likewire_table *table);
likewire_status likewire_write(likewire_encoder *encoder, const void *text, size_t size);
likewire_status likewire_finish(likewire_encoder *encoder, likewire_code *code);

/* One payload for an MQTT message or a LoRaWAN uplink, with as many of the codes as fit in `room` bytes.
 * Returns how many it holds and sets `size`. It stops before a code of size 0. */
size_t likewire_frame(const likewire_code *codes, size_t count, uint8_t *payload, size_t room, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
