/* Reads a document a line, and prints each code in hex. A line that has no code gives an empty one, and status 1. */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "likewire.h"

enum { REFUSED = 1, FAILED = 2 };
enum { MOST_TABLE_BYTES = 16 << 20, INDEX_AFTER_BYTES = 32 << 10 };

static void fail(const char *subject, const char *reason)
{
    fprintf(stderr, "likewire-encode: %s: %s\n", subject, reason);
    exit(FAILED);
}

static void load(likewire_table *table, const char *path)
{
    static uint8_t bytes[MOST_TABLE_BYTES];
    FILE *file = fopen(path, "rb");
    size_t size;
    likewire_status status;

    if (!file)
        fail(path, strerror(errno));
    size = fread(bytes, 1, sizeof bytes, file);
    if (ferror(file))
        fail(path, strerror(errno));
    fclose(file);
    status = likewire_open(table, bytes, size);
    if (status == LIKEWIRE_NEWER_TABLE)
        fail(path, "the table is from a newer likewire: build that one's encoder");
    if (status != LIKEWIRE_OK)
        fail(path, "not a table, or a damaged one: make it with `likewire model export --c --flat -o TABLE`");
}

static void add_index(likewire_table *table)
{
    uint32_t *index = malloc(likewire_index_items(table) * sizeof *index);
    if (!index)
        fail("the index", strerror(errno));
    likewire_index(table, index);
}

/* Returns whether the line had a code. */
static int end_line(likewire_encoder *encoder, unsigned long line)
{
    char hex[2 * LIKEWIRE_CODE_BYTES + 1];
    likewire_code code;
    const likewire_status status = likewire_finish(encoder, &code);
    size_t size = 0;

    if (status == LIKEWIRE_BAD_CHARACTER)
        fprintf(stderr, "line %lu: the character U+%04lX is not handled here\n", line, (unsigned long)encoder->refused);
    else if (status != LIKEWIRE_OK)
        fprintf(stderr, "line %lu: not UTF-8\n", line);
    for (size_t i = 0; i < code.size; i++) {
        hex[size++] = "0123456789abcdef"[code.bytes[i] >> 4];
        hex[size++] = "0123456789abcdef"[code.bytes[i] & 15];
    }
    hex[size++] = '\n';
    fwrite(hex, 1, size, stdout);
    return status == LIKEWIRE_OK;
}

int main(int count, char **arguments)
{
    static likewire_table table;
    static likewire_encoder encoder;
    static char piece[1 << 16];
    unsigned long line = 0;
    size_t total = 0;
    int open_line = 0;
    int result = EXIT_SUCCESS;
    ssize_t size;

    if (count != 2 || arguments[1][0] == '-')
        fail("usage", "likewire-encode TABLE < DOCUMENTS");
    load(&table, arguments[1]);
    likewire_begin(&encoder, &table);
    /* Not stdio, which would wait for a full buffer before it answered a line. */
    while ((size = read(STDIN_FILENO, piece, sizeof piece)) > 0) {
        const char *text = piece;
        const char *newline;

        total += (size_t)size;
        if (!table.index && total > INDEX_AFTER_BYTES)
            add_index(&table);
        while ((newline = memchr(text, '\n', (size_t)(piece + size - text))) != NULL) {
            likewire_write(&encoder, text, (size_t)(newline - text));
            if (!end_line(&encoder, ++line))
                result = REFUSED;
            likewire_begin(&encoder, &table);
            text = newline + 1;
        }
        likewire_write(&encoder, text, (size_t)(piece + size - text));
        open_line = text < piece + size;
        fflush(stdout);
    }
    if (size < 0)
        fail("standard input", strerror(errno));
    if (open_line && !end_line(&encoder, ++line))
        result = REFUSED;
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("standard output", strerror(errno));
    return result;
}
