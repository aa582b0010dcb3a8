/* fuzz TABLE TEXT ROUNDS: changes both at random, for the sanitisers to watch. With a sound table, a text must also give
 * the same outcome whole with an index as in pieces with none. It includes the source to mend each table's checksum. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "likewire.c"

typedef struct {
    uint8_t *bytes;
    size_t size;
} blob;

static size_t below(size_t bound)
{
    return (size_t)rand() % bound;
}

static blob read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    blob all = {malloc(1 << 20), 0};
    all.size = fread(all.bytes, 1, 1 << 20, file);
    fclose(file);
    return all;
}

/* In an allocation of its exact size, so that a read past its end is caught. */
static blob changed(const uint8_t *bytes, size_t size, size_t changes, size_t reach)
{
    blob copy = {malloc(size), size};
    memcpy(copy.bytes, bytes, size);
    while (size && changes--)
        copy.bytes[below(reach)] = below(2) ? (uint8_t)rand() : (uint8_t) "@:/ \xff\x01\xcc\x81"[below(8)];
    return copy;
}

static likewire_status encode(const likewire_table *table, blob text, size_t longest, likewire_code *code)
{
    static likewire_encoder encoder;
    likewire_begin(&encoder, table);
    for (size_t place = 0, size; place < text.size; place += size) {
        size = longest ? 1 + below(longest) : text.size;
        size = size < text.size - place ? size : text.size - place;
        likewire_write(&encoder, text.bytes + place, size);
    }
    return likewire_finish(&encoder, code);
}

/* Returns whether the table opened. */
static int try_table(blob bytes, blob texts, int sound)
{
    likewire_table plain, indexed;
    const int opened = likewire_open(&plain, bytes.bytes, bytes.size) == LIKEWIRE_OK;
    uint32_t *index = malloc(likewire_index_items(&plain) * sizeof *index);

    indexed = plain;
    likewire_index(&indexed, index);
    for (int turn = sound ? 50 : 2; turn; turn--) {
        const size_t size = below(600);
        const blob text = changed(texts.bytes + below(texts.size - size), size, below(3), size);
        likewire_code whole, pieces;
        const likewire_status status = encode(&indexed, text, 0, &whole);
        const likewire_status again = encode(&plain, text, 1 + below(90), &pieces);

        assert(!sound || (status == again && memcmp(&whole, &pieces, sizeof whole) == 0));
        assert(whole.size <= LIKEWIRE_CODE_BYTES && (whole.size > 0) == (status == LIKEWIRE_OK));
        assert(opened || status == LIKEWIRE_BAD_TABLE);
        free(text.bytes);
    }
    free(index);
    return opened;
}

int main(int count, char **arguments)
{
    const blob table = read_file(arguments[1]);
    const blob texts = read_file(arguments[2]);
    int opened = 0;

    assert(count == 4);
    for (int round = atoi(arguments[3]); round; round--) {
        const size_t size = below(20) ? table.size : below(table.size);
        const size_t reach = size > HEADER_BYTES && !below(3) ? HEADER_BYTES : size;
        const blob damaged = changed(table.bytes, size, reach == size ? 1 + below(50) : 1, reach);
        const uint32_t crc = size > CHECKED_FROM ? crc32(damaged.bytes + CHECKED_FROM, size - CHECKED_FROM) : 0;

        for (int i = 0; crc && i < 4; i++)
            damaged.bytes[10 + i] = (uint8_t)(crc >> 8 * i);
        opened += try_table(damaged, texts, 0);
        free(damaged.bytes);
        if (round % 20 == 0)
            assert(try_table(table, texts, 1));
    }
    printf("%d\n", opened);
    free(table.bytes);
    free(texts.bytes);
    return 0;
}
