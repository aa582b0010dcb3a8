/* A text passes through five steps, each of which holds back a bounded amount:
 *
 *     addresses -> UTF-8 -> NFKC and case -> tokens -> the method's tally
 *
 * Invariants: where a piece ends changes nothing; a text gets the specification's code or an error, never another code;
 * and no table, however damaged, makes it read or write out of bounds. docs/reference/formats.md specifies the codes,
 * and docs/reference/c.md the table.
 */
#include "likewire.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NO_WORD UINT32_MAX

enum { GENERAL, PKS };
enum { SYMBOLS, APPEALS, ROWS, ENTRIES, RULES, RANGES, REPLACEMENTS, PAIRS, SECTIONS };
enum { REFUSED, REPLACED, SEPARATOR, IGNORED, SPACED, SYLLABIC, UNSPACED };
enum { BASE, MARK, ACCENT }; /* an accent is a mark that may compose with what precedes it */

enum {
    FORMAT = 2,
    CHECKED_FROM = 14,
    HEADER_BYTES = 64 + 4 * SECTIONS,
    BLOCK_ENTRIES = 64,
    MOST_SPANS = 8,
    ESCAPE = 63,
    WORD_BYTES = 160,
    RECORD_BITS = 20,
    RANGE_BYTES = 5,
    ACCENT_BYTES = 12,
    PAIR_BYTES = 4,
    FOREIGN_LETTER = 0x2BFF, /* stands for any letter that no word has */

    ASCII_BYTES = 240, /* taken at a time */
    LOOK_BACK = 64,
    SHORTEST_TOKEN = 2,
    LONGEST_TOKEN = 40,
    TOKEN_BYTES = 3 * LONGEST_TOKEN + 3, /* a run that fills these is too long */
    SHORTEST_SINGULAR = 3,
    TITLE_TOKENS = 16,
    OPENING_TOKENS = 40,
    MOST_TOKENS = 2000,
    MOST_COUNT = 255,
    WORD_BITS = 17,
    MARK_BYTE = 10,
    MOST_LEVELS = 4,
    MOST_TOPICS = 4096,
    FRAME_MARK = 0xB1
};

static const uint32_t WORDS = (uint32_t)1 << WORD_BITS;

/* Defining LIKEWIRE_PKS_ONLY lets the compiler leave out the general method, the index and the quick way for ASCII. */
#ifdef LIKEWIRE_PKS_ONLY
enum { PKS_ONLY = 1 };
#else
enum { PKS_ONLY = 0 };
#endif

static int is_pks(const likewire_table *table)
{
    return PKS_ONLY || table->method == PKS;
}

/* The table */

/* The little-endian number of 1 to 4 bytes at a place, or 0 past the section's end. */
static uint32_t number(const likewire_section *section, uint32_t place, uint32_t size)
{
    uint32_t value = 0;
    if (place > section->size || size > section->size - place)
        return 0;
    while (size--)
        value = value << 8 | section->bytes[place + size];
    return value;
}

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
    static const uint32_t NIBBLES[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
        0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C, 0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    uint32_t crc = UINT32_MAX;
    while (size--) {
        crc ^= *bytes++;
        crc = crc >> 4 ^ NIBBLES[crc & 15];
        crc = crc >> 4 ^ NIBBLES[crc & 15];
    }
    return ~crc;
}

static int in_range(const likewire_table *table)
{
    return (table->method == PKS || (table->method == GENERAL && !PKS_ONLY))
        && table->budget >= 1 && table->budget <= LIKEWIRE_CODE_BYTES
        && table->spans <= MOST_SPANS && table->appeal_bits <= 8 && table->number_bits <= WORD_BITS
        && table->listed < WORDS && table->topics <= MOST_TOPICS
        && table->entries <= table->sections[ENTRIES].size && table->entries >> RECORD_BITS == 0;
}

likewire_status likewire_open(likewire_table *table, const void *bytes, size_t size)
{
    const uint8_t *start = (const uint8_t *)bytes;
    const likewire_section header = {start, HEADER_BYTES};
    size_t place = HEADER_BYTES;

    memset(table, 0, sizeof *table);
    if (size < HEADER_BYTES || memcmp(start, "LWCTABLE", 8) != 0)
        return LIKEWIRE_BAD_TABLE;
    if (number(&header, 8, 2) > FORMAT)
        return LIKEWIRE_NEWER_TABLE;
    if (!number(&header, 8, 2) || number(&header, 10, 4) != crc32(start + CHECKED_FROM, size - CHECKED_FROM))
        return LIKEWIRE_BAD_TABLE;
    memcpy(table->model, start + CHECKED_FROM, sizeof table->model - 1);
    table->method = start[46];
    table->budget = start[47];
    table->setting = start[48];
    table->spans = start[49];
    table->appeal_bits = start[50];
    table->number_bits = start[51];
    table->listed = number(&header, 52, 4);
    table->topics = number(&header, 56, 4);
    table->entries = number(&header, 60, 4);
    for (uint32_t i = 0; i < SECTIONS && place <= size; i++) {
        table->sections[i].bytes = start + place;
        table->sections[i].size = number(&header, 64 + 4 * i, 4);
        place = table->sections[i].size > size - place ? SIZE_MAX : place + table->sections[i].size;
    }
    if (place == size && in_range(table))
        return LIKEWIRE_OK;
    memset(table, 0, sizeof *table);
    return LIKEWIRE_BAD_TABLE;
}

/* Reads the sorted entries one by one, from the start of a block. */
typedef struct {
    const likewire_table *table;
    uint32_t rank, bit, next[MOST_SPANS], number;
    uint32_t value; /* the entry's number, and its appeal in the lowest byte */
    uint32_t size;
    uint8_t word[WORD_BYTES];
} cursor;

static uint32_t take_bits(cursor *at, uint32_t count)
{
    const likewire_section *entries = &at->table->sections[ENTRIES];
    const uint32_t place = at->bit;
    const uint8_t *bytes;

    if (place / 8 + 3 > entries->size)
        return 0;
    at->bit += count;
    bytes = entries->bytes + place / 8;
    return (bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16) >> place % 8 & (((uint32_t)1 << count) - 1);
}

static int next_entry(cursor *at)
{
    const likewire_table *table = at->table;
    uint32_t symbol, size;

    if (at->rank >= table->entries)
        return 0;
    if (at->rank % BLOCK_ENTRIES == 0) {
        const uint32_t row = at->rank / BLOCK_ENTRIES * (4 + 3u * table->spans);
        at->bit = number(&table->sections[ROWS], row, 4);
        for (uint32_t span = 0; span < MOST_SPANS; span++)
            at->next[span] = span < table->spans ? number(&table->sections[ROWS], row + 4 + 3 * span, 3) : 0;
        at->number = 0;
        at->size = 0;
    }
    at->rank++;
    if (table->spans)
        at->number = at->next[take_bits(at, 3)]++;
    else if (take_bits(at, 1))
        at->number = take_bits(at, table->number_bits);
    at->value = at->number % WORDS << 8 | number(&table->sections[APPEALS], take_bits(at, table->appeal_bits), 1);
    size = take_bits(at, 4);
    if (size > at->size)
        size = at->size;
    while ((symbol = take_bits(at, 6)) != 0) {
        uint32_t bytes = symbol == ESCAPE ? take_bits(at, 8) : number(&table->sections[SYMBOLS], 4 * symbol, 4);
        for (; bytes && bytes != '\n' && size < WORD_BYTES; bytes >>= 8)
            at->word[size++] = (uint8_t)bytes;
        if (bytes)
            break;
    }
    at->size = size;
    return 1;
}

static int compare(const cursor *at, const uint8_t *word, uint32_t size)
{
    for (uint32_t i = 0; i < size && i < at->size; i++)
        if (at->word[i] != word[i])
            return at->word[i] - word[i];
    return (int)at->size - (int)size;
}

/* Under pks, a form may stand in several lists, and each of its entries is a keyword that is present.
 * Returns whether the search goes on. */
static int found(likewire_encoder *encoder, uint32_t value)
{
    const uint32_t keyword = value >> 8;
    if (!is_pks(encoder->table))
        return 0;
    encoder->seen[keyword / 32 % COUNT(encoder->seen)] |= (uint32_t)1 << keyword % 32;
    return 1;
}

static uint32_t search_entries(likewire_encoder *encoder, const uint8_t *word, uint32_t size)
{
    uint32_t low = 0;
    uint32_t high = (encoder->table->entries + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES;
    cursor at;

    at.table = encoder->table;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        at.rank = middle * BLOCK_ENTRIES;
        if (next_entry(&at) && compare(&at, word, size) < 0)
            low = middle;
        else
            high = middle;
    }
    at.rank = low * BLOCK_ENTRIES;
    while (next_entry(&at)) {
        const int order = compare(&at, word, size);
        if (order > 0)
            break;
        if (order == 0 && !found(encoder, at.value))
            return at.value;
    }
    return NO_WORD;
}

/* The index is a hash table of small slots, and then a record for each entry: its word, padded, and its value.
 * A slot has some bits of the word's hash, and the record's number from 1. Records are in the order of their words'
 * numbers where they can be, which keeps the common ones together in the processor's cache. */
enum { KEY_BYTES = 16, RECORD_ITEMS = KEY_BYTES / 4 + 1 };

static size_t slot_count(const likewire_table *table)
{
    return 2 * (size_t)table->entries + 1;
}

size_t likewire_index_items(const likewire_table *table)
{
    return slot_count(table) + RECORD_ITEMS * (size_t)table->entries;
}

typedef struct {
    uint64_t padded[KEY_BYTES / 8];
    uint32_t tag;
    size_t slot;
} key;

/* `word` must have KEY_BYTES readable bytes. */
static key key_of(const likewire_table *table, const uint8_t *word, uint32_t size)
{
    static const uint64_t ONES[2 * KEY_BYTES / 8] = {UINT64_MAX, UINT64_MAX};
    uint64_t mask[KEY_BYTES / 8];
    uint64_t hash;
    key made;

    memcpy(made.padded, word, KEY_BYTES);
    memcpy(mask, (const uint8_t *)ONES + KEY_BYTES - size, KEY_BYTES);
    made.padded[0] &= mask[0];
    made.padded[1] &= mask[1];
    hash = (made.padded[0] ^ made.padded[0] >> 29 ^ made.padded[1] * 31) * 0x9E3779B97F4A7C15u;
    made.tag = (uint32_t)hash >> RECORD_BITS << RECORD_BITS;
    made.slot = (size_t)((hash >> 32) * slot_count(table) >> 32);
    return made;
}

static size_t next_slot(const likewire_table *table, size_t slot)
{
    return slot + 1 < slot_count(table) ? slot + 1 : 0;
}

static uint32_t *record_at(const likewire_table *table, uint32_t place)
{
    return table->index + slot_count(table) + RECORD_ITEMS * (size_t)place;
}

/* Of two words that want one slot, the commoner gets it. Those that do not count are the commonest. */
static uint32_t rarity(const likewire_table *table, uint32_t slot)
{
    const uint32_t place = slot % ((uint32_t)1 << RECORD_BITS) - 1;
    return record_at(table, place)[RECORD_ITEMS - 1] & 0xFF ? place : 0;
}

void likewire_index(likewire_table *table, uint32_t *index)
{
    cursor at;

    memset(&at, 0, sizeof at);
    at.table = table;
    table->index = index;
    memset(index, 0, slot_count(table) * sizeof *index);
    while (next_entry(&at)) {
        const uint32_t place = table->spans ? at.number : at.rank - 1;
        key made;

        if (at.size > KEY_BYTES || place >= table->entries)
            continue;
        made = key_of(table, at.word, at.size);
        memcpy(record_at(table, place), made.padded, KEY_BYTES);
        record_at(table, place)[RECORD_ITEMS - 1] = at.value;
        for (uint32_t moved = made.tag | (place + 1); moved; made.slot = next_slot(table, made.slot)) {
            const uint32_t here = index[made.slot];
            if (!here || rarity(table, moved) < rarity(table, here)) {
                index[made.slot] = moved;
                moved = here;
            }
        }
    }
}

/* The value of the word's entry, or NO_WORD. */
static inline uint32_t look_up(likewire_encoder *encoder, const uint8_t *word, uint32_t size)
{
    const likewire_table *table = encoder->table;

    if (PKS_ONLY || !table->index || size > KEY_BYTES)
        return search_entries(encoder, word, size);
    for (key sought = key_of(table, word, size); table->index[sought.slot]; sought.slot = next_slot(table, sought.slot)) {
        const uint32_t place = table->index[sought.slot] ^ sought.tag;
        const uint32_t *record;

        if (place >> RECORD_BITS)
            continue;
        record = record_at(table, place - 1);
        if (memcmp(record, sought.padded, KEY_BYTES) == 0 && !found(encoder, record[RECORD_ITEMS - 1]))
            return record[RECORD_ITEMS - 1];
    }
    return NO_WORD;
}

/* The general method */

static uint32_t characters_in(const uint8_t *word, uint32_t size)
{
    uint32_t count = 0;
    while (size--)
        count += (word[size] & 0xC0) != 0x80;
    return count;
}

static uint32_t find_singular(likewire_encoder *encoder, uint32_t size)
{
    const likewire_section *rules = &encoder->table->sections[RULES];
    uint8_t singular[WORD_BYTES];

    for (uint32_t place = 0; place + 2 < rules->size;) {
        const uint8_t *ending = rules->bytes + place + 2;
        const uint32_t cut = ending[-2];
        const uint32_t added = ending[-1];
        uint32_t kept = size - cut;
        uint32_t value;

        place += 2 + cut + added;
        if (place > rules->size || cut > size || kept + added > WORD_BYTES)
            continue;
        if (!cut || encoder->token[size - 1] != ending[cut - 1] || memcmp(encoder->token + kept, ending, cut) != 0)
            continue;
        memcpy(singular, encoder->token, sizeof encoder->token);
        memcpy(singular + kept, ending + cut, added);
        kept += added;
        if (characters_in(singular, kept) < SHORTEST_SINGULAR)
            continue;
        value = look_up(encoder, singular, kept);
        if (value != NO_WORD && value & 0xFF)
            return value;
    }
    return NO_WORD;
}

/* The token's word with its appeal, which is 0 if it does not count. */
static uint32_t find(likewire_encoder *encoder, uint32_t size)
{
    const likewire_table *table = encoder->table;
    const uint8_t *token = encoder->token;
    uint32_t value = look_up(encoder, token, size);

    if (value != NO_WORD)
        return value;
    if (token[0] >= '0' && token[0] <= '9')
        return 0;
    value = find_singular(encoder, size);
    if (value != NO_WORD)
        return value;
    if (token[size - 1] == 's' && characters_in(token, size) > SHORTEST_SINGULAR)
        size--;
    return (table->listed + crc32(token, size) % (WORDS - table->listed)) << 8 | table->setting;
}

static uint32_t word_of(uint64_t rank)
{
    return ~(uint32_t)rank % WORDS;
}

/* A word's merit only rises, so the best words can be kept in order as the text goes by. */
static void promote(likewire_encoder *encoder, uint32_t word, uint32_t merit)
{
    const uint64_t rank = (uint64_t)merit << WORD_BITS | ~word % WORDS;
    uint64_t *best = encoder->best;
    uint32_t place = 0;

    if (rank <= best[COUNT(encoder->best) - 1])
        return;
    for (uint64_t moved = rank; place < COUNT(encoder->best); place++) {
        const uint64_t here = best[place];
        best[place] = here > moved ? here : moved;
        moved = here > moved ? moved : here;
        if (word_of(here) == word)
            break;
    }
}

/* `seen` is a hash table of words, each with its count in the lowest byte. It has more slots than a text has tokens. */
static void count_word(likewire_encoder *encoder, uint32_t value, uint32_t emphasis)
{
    const uint32_t word = value >> 8;
    uint32_t slot = (uint32_t)(word * 0x9E3779B1u) >> 21;
    uint32_t count;

    while (encoder->seen[slot] && encoder->seen[slot] >> 8 != word)
        slot = (slot + 1) % COUNT(encoder->seen);
    count = (encoder->seen[slot] & 0xFF) + emphasis;
    if (count > MOST_COUNT)
        count = MOST_COUNT;
    encoder->seen[slot] = word << 8 | count;
    promote(encoder, word, count * (value & 0xFF));
}

static const uint8_t WIDTHS[] = {9, 9, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 15, 16};

/* Gives the word's range, and leaves its offset in that range. */
static uint32_t range_of(uint32_t *word)
{
    uint32_t range = 0;
    while (*word >> WIDTHS[range])
        *word -= (uint32_t)1 << WIDTHS[range++];
    return range;
}

static void write_general(const likewire_encoder *encoder, likewire_code *code)
{
    const uint32_t budget = encoder->table->budget;
    const uint32_t room = budget == LIKEWIRE_CODE_BYTES ? 8 * budget - 2 : 8 * budget;
    uint32_t words[COUNT(encoder->best)];
    uint32_t taken = 0;
    uint32_t bits = 0;
    uint32_t highest = 0;

    for (; taken < COUNT(words) && encoder->best[taken]; taken++) {
        const uint32_t word = word_of(encoder->best[taken]);
        uint32_t offset = word;
        const uint32_t range = range_of(&offset);
        const uint32_t top = range > highest ? range : highest;
        uint32_t place = taken;

        if (bits + 1 + WIDTHS[range] + top > room)
            break;
        bits += 1u + WIDTHS[range];
        highest = top;
        for (; place && words[place - 1] > word; place--)
            words[place] = words[place - 1];
        words[place] = word;
    }
    code->size = (uint8_t)((bits + highest + 7) / 8);
    bits = 0;
    for (uint32_t i = 0; i < taken; i++) {
        const uint32_t range = range_of(&words[i]);
        const uint32_t start = bits + range;
        uint8_t *byte = code->bytes + start / 8;

        for (uint32_t field = (words[i] << 1 | 1) << start % 8; field; field >>= 8)
            *byte++ |= (uint8_t)field;
        bits += 1u + WIDTHS[range];
    }
    if (code->size == LIKEWIRE_CODE_BYTES) {
        code->bytes[LIKEWIRE_CODE_BYTES - 1] |= (uint8_t)(code->bytes[MARK_BYTE] << 6);
        code->bytes[MARK_BYTE] |= 3;
    }
}

/* The pks method. `seen` has a bit for each keyword of each list, and the rules have each list's size and mp. */

static uint32_t present(const likewire_encoder *encoder, uint32_t keyword)
{
    return encoder->seen[keyword / 32 % COUNT(encoder->seen)] >> keyword % 32 & 1;
}

/* With a count of topics in the setting, every level takes the best that is left of the first level's lists. */
static void write_pks(const likewire_encoder *encoder, likewire_code *code)
{
    const likewire_table *table = encoder->table;
    const uint32_t several = table->setting;
    uint32_t keyword = 0;
    uint32_t list = 0;
    uint32_t ceiling = UINT32_MAX;

    for (uint32_t level = 0; level < MOST_LEVELS && (!several || level < several); level++) {
        struct { uint32_t merit, first, size; } winner = {0, 0, 0};

        for (uint32_t topic = 0; topic < table->topics; topic++) {
            const uint32_t rule = number(&table->sections[RULES], 2 * list++, 2);
            const uint32_t size = rule & 0xFF;
            const uint32_t mp = rule >> 8;
            uint32_t count = 0;
            uint32_t merit;

            for (uint32_t bit = 0; bit < size; bit++)
                count += present(encoder, keyword + bit);
            /* Its low bits are the topic's, inverted, so that the earlier topic wins a tie. */
            merit = (count << 8 | mp) * MOST_TOPICS + (MOST_TOPICS - 1 - topic);
            if (count && merit > winner.merit && merit < ceiling) {
                winner.merit = merit;
                winner.first = keyword;
                winner.size = size;
            }
            keyword += size;
        }
        if (!winner.merit && several)
            return;
        if (!winner.merit)
            continue;
        if (several) {
            keyword = 0;
            list = 0;
            ceiling = winner.merit;
        }
        if (code->size + 2 + (winner.size + 7) / 8 > table->budget)
            return;
        code->bytes[code->size++] = (uint8_t)(level << 4 | ~winner.merit % MOST_TOPICS >> 8);
        code->bytes[code->size++] = (uint8_t)~winner.merit;
        for (uint32_t bit = 0; bit < winner.size; bit++)
            code->bytes[code->size + bit / 8] |= (uint8_t)(present(encoder, winner.first + bit) << bit % 8);
        code->size = (uint8_t)(code->size + (winner.size + 7) / 8);
    }
}

/* Tokens */

static void take_token(likewire_encoder *encoder)
{
    const uint32_t place = encoder->tokens;
    uint32_t value;

    if (is_pks(encoder->table)) {
        look_up(encoder, encoder->token, encoder->size);
    } else if (place < MOST_TOKENS) {
        encoder->tokens++;
        value = find(encoder, encoder->size);
        if (value & 0xFF)
            count_word(encoder, value, place < TITLE_TOKENS ? 4 : place < OPENING_TOKENS ? 2 : 1);
    }
}

static void append(likewire_encoder *encoder, uint32_t point)
{
    uint32_t later = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;

    encoder->token[encoder->size++] = (uint8_t)(later ? 0xFF80u >> later | point >> 6 * later : point);
    while (later--)
        encoder->token[encoder->size++] = (uint8_t)(0x80 | (point >> 6 * later & 0x3F));
}

static void end_run(likewire_encoder *encoder)
{
    if (encoder->run == SPACED && encoder->length >= SHORTEST_TOKEN && encoder->length <= LONGEST_TOKEN) {
        uint8_t *last = encoder->token + encoder->size - 1;
        if (last[0] == 0x83 && last[-1] == 0xCF) /* a sigma that ends a word is the final one */
            last[0] = 0x82;
        take_token(encoder);
    }
    encoder->size = 0;
    encoder->length = 0;
}

static void enter_run(likewire_encoder *encoder, uint8_t kind)
{
    if (encoder->run != kind)
        end_run(encoder);
    encoder->run = kind;
}

/* The stretches that end in this character, the longer first, since it starts earlier. */
static void take_grams(likewire_encoder *encoder, uint32_t point)
{
    const uint32_t longest = encoder->run == SYLLABIC ? 2 : 3;

    for (uint32_t length = longest; length >= longest - 1; length--) {
        if (length > encoder->length + 1)
            continue;
        encoder->size = 0;
        for (uint32_t back = length - 1; back; back--)
            append(encoder, encoder->window[back - 1]);
        append(encoder, point);
        take_token(encoder);
    }
    encoder->window[1] = encoder->window[0];
    encoder->window[0] = point;
    if (encoder->length < COUNT(encoder->window))
        encoder->length++;
}

/* Passes on the character that has waited to see whether an accent follows. */
static void release(likewire_encoder *encoder)
{
    const likewire_character *character = &encoder->pending;

    if (character->kind == IGNORED)
        return;
    enter_run(encoder, character->kind);
    if (character->kind == SYLLABIC || character->kind == UNSPACED) {
        take_grams(encoder, character->lower);
    } else if (character->kind == SPACED && encoder->size < TOKEN_BYTES) {
        append(encoder, character->lower);
        encoder->length++;
    }
}

/* NFKC and case */

/* Letters and digits in lower case, and 0 for the rest. */
static const uint8_t ASCII[128] = {
    ['0'] = '0', '1', '2', '3', '4', '5', '6', '7', '8', '9',
    ['A'] = 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm',
            'n', 'o', 'p', 'q', 'r', 's', 't', 'u', 'v', 'w', 'x', 'y', 'z',
    ['a'] = 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm',
            'n', 'o', 'p', 'q', 'r', 's', 't', 'u', 'v', 'w', 'x', 'y', 'z',
};

static void describe(const likewire_table *table, uint32_t point, likewire_character *character)
{
    const likewire_section *ranges = &table->sections[RANGES];
    uint32_t low = 0;
    uint32_t high = ranges->size / RANGE_BYTES;
    uint32_t fields;

    character->point = point;
    if (point < COUNT(ASCII)) {
        character->lower = ASCII[point];
        character->kind = ASCII[point] ? SPACED : SEPARATOR;
        character->role = BASE;
        return;
    }
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        if ((number(ranges, RANGE_BYTES * middle, 3) & 0x3FFFF) <= point)
            low = middle;
        else
            high = middle;
    }
    fields = number(ranges, RANGE_BYTES * low, 3);
    character->kind = fields >> 18 & 7;
    character->role = fields >> 21 & 3;
    character->value = (uint16_t)number(ranges, RANGE_BYTES * low + 3, 2);
    character->lower = character->role == BASE && character->value ? (point + character->value) & 0xFFFF : point;
}

enum { APART, JOINED, UNKNOWN };

/* Joins an accent to the pending character, if NFKC does. Each accent has a row, and then its pairs. */
static int join(likewire_encoder *encoder, uint32_t accent)
{
    const likewire_section *pairs = &encoder->table->sections[PAIRS];
    likewire_character *base = &encoder->pending;

    for (uint32_t row = 0; row < pairs->size; row += ACCENT_BYTES + PAIR_BYTES * number(pairs, row + 2, 2)) {
        if (number(pairs, row, 2) != accent)
            continue;
        if (base->point / 64 == 1 && number(pairs, row + 4 + base->point % 64 / 8, 1) >> base->point % 8 & 1) {
            base->point = FOREIGN_LETTER;
            base->lower = FOREIGN_LETTER;
            return JOINED;
        }
        for (uint32_t pair = 0; pair < number(pairs, row + 2, 2); pair++) {
            const uint32_t both = number(pairs, row + ACCENT_BYTES + PAIR_BYTES * pair, PAIR_BYTES);
            if ((both & 0xFFFF) == base->point) {
                describe(encoder->table, both >> 16, base);
                return both >> 16 ? JOINED : UNKNOWN;
            }
        }
    }
    return APART;
}

/* Takes a character that NFKC leaves alone. Returns 0 where NFKC might reorder marks, or compose across one. */
static int take_stable(likewire_encoder *encoder, const likewire_character *character)
{
    const uint16_t order = character->role == BASE ? 0 : character->value; /* its combining class */

    if (character->kind == REFUSED)
        return 0;
    if (character->role == ACCENT) {
        const int outcome = order && encoder->after_mark ? UNKNOWN : join(encoder, character->point);
        if (outcome != APART)
            return outcome == JOINED;
    }
    if (!order || character->kind != IGNORED) {
        if (order && order < encoder->order)
            return 0;
        encoder->order = order;
    }
    encoder->after_mark = order != 0;
    release(encoder);
    encoder->pending = *character;
    return 1;
}

static void take_character(likewire_encoder *encoder, uint32_t point)
{
    likewire_character character = {0, 0, 0, 0, 0};
    int taken;

    describe(encoder->table, point, &character);
    if (character.kind == REPLACED) {
        uint32_t place = 3u * character.value;
        uint32_t item;
        do {
            item = number(&encoder->table->sections[REPLACEMENTS], place, 3);
            place += 3;
            describe(encoder->table, item & 0x3FFFF, &character);
            taken = take_stable(encoder, &character);
        } while (taken && item >> 23);
    } else {
        taken = take_stable(encoder, &character);
    }
    if (!taken) {
        encoder->status = LIKEWIRE_BAD_CHARACTER;
        encoder->refused = point;
    }
}

/* UTF-8 */

static void take_byte(likewire_encoder *encoder, uint8_t byte)
{
    if (!encoder->missing && byte < 0x80) {
        take_character(encoder, byte);
    } else if (!encoder->missing && byte >= 0xC0 && byte < 0xF8) {
        encoder->missing = byte < 0xE0 ? 1 : byte < 0xF0 ? 2 : 3;
        encoder->least = byte < 0xE0 ? 0x80 : byte < 0xF0 ? 0x800 : 0x10000;
        encoder->partial = byte & 0x3Fu >> encoder->missing;
    } else if (encoder->missing && (byte & 0xC0) == 0x80) {
        const uint32_t point = encoder->partial << 6 | (byte & 0x3Fu);
        encoder->partial = point;
        if (--encoder->missing)
            return;
        if (point < encoder->least || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
            encoder->status = LIKEWIRE_BAD_UTF8;
        else
            take_character(encoder, point);
    } else {
        encoder->status = LIKEWIRE_BAD_UTF8;
    }
}

/* After its last token a text has no more say, unless a row of marks is still open. */
static int listening(const likewire_encoder *encoder)
{
    return encoder->status == LIKEWIRE_OK && (encoder->tokens < MOST_TOKENS || encoder->after_mark);
}

/* `letters` must have KEY_BYTES readable bytes. */
static void append_letters(likewire_encoder *encoder, const uint8_t *letters, uint32_t count)
{
    if (!encoder->size && count <= KEY_BYTES) {
        memcpy(encoder->token, letters, KEY_BYTES);
    } else {
        const uint32_t room = encoder->size < TOKEN_BYTES ? TOKEN_BYTES - encoder->size : 0;
        count = count < room ? count : room;
        memcpy(encoder->token + encoder->size, letters, count);
    }
    encoder->size += count;
    encoder->length += count;
}

/* The quick way, for ASCII after ASCII, where nothing composes. Returns the first byte that it has not taken.
 * Where words end is found with no branch, since a processor would guess each one wrong. */
static const uint8_t *take_ascii(likewire_encoder *encoder, const uint8_t *text, const uint8_t *end)
{
    uint8_t letters[ASCII_BYTES + KEY_BYTES] = {0};
    uint8_t ends[ASCII_BYTES / 2 + 2];
    uint32_t size = 0;
    uint32_t words = 0;
    uint32_t start = 0;

    release(encoder);
    enter_run(encoder, SPACED);
    if (end - text > ASCII_BYTES)
        end = text + ASCII_BYTES;
    for (uint32_t was_letter = 1; text < end && *text < 0x80; text++) {
        const uint8_t letter = ASCII[*text];
        const uint32_t is_letter = letter != 0;
        letters[size] = letter;
        ends[words] = (uint8_t)size;
        words += was_letter > is_letter;
        size += is_letter;
        was_letter = is_letter;
    }
    for (uint32_t word = 0; word < words; start = ends[word++]) {
        append_letters(encoder, letters + start, ends[word] - start);
        end_run(encoder);
    }
    append_letters(encoder, letters + start, size - start);
    /* The last character goes back to waiting, since an accent may follow. */
    describe(encoder->table, text[-1], &encoder->pending);
    if (encoder->pending.kind == SPACED && encoder->size && encoder->size < TOKEN_BYTES) {
        encoder->size--;
        encoder->length--;
    }
    return text;
}

static void take_text(likewire_encoder *encoder, const uint8_t *text, const uint8_t *end)
{
    while (text < end && listening(encoder)) {
        const uint8_t byte = *text++;
        take_byte(encoder, byte);
        if (!PKS_ONLY && byte < 0x80 && text < end && *text < 0x80 && listening(encoder))
            text = take_ascii(encoder, text, end);
    }
}

/* Addresses */

static int printable(uint8_t byte)
{
    return byte >= '!' && byte <= '~';
}

/* Passes on what is held, but for its last bytes, which are dropped. */
static void release_held(likewire_encoder *encoder, uint32_t dropped)
{
    if (encoder->held_size > dropped)
        take_text(encoder, encoder->held, encoder->held + encoder->held_size - dropped);
    encoder->held_size = 0;
}

/* Holds printable bytes back, since an `@` or `://` may yet remove them. */
static void hold(likewire_encoder *encoder, uint8_t byte)
{
    static const uint8_t SPACE = ' ';
    uint8_t *held = encoder->held;
    uint32_t sign = byte == '@';

    if (!printable(byte)) {
        release_held(encoder, 0);
        take_text(encoder, &byte, &byte + 1);
        encoder->in_address = 0;
        return;
    }
    if (encoder->in_address)
        return;
    held[encoder->held_size++] = byte;
    if (byte == '/' && encoder->held_size >= 3 && memcmp(held + encoder->held_size - 3, "://", 3) == 0)
        sign = 3;
    if (sign) {
        release_held(encoder, LOOK_BACK + sign);
        take_text(encoder, &SPACE, &SPACE + 1);
        encoder->in_address = 1;
    } else if (encoder->held_size == sizeof encoder->held) {
        take_text(encoder, held, held + 1);
        memmove(held, held + 1, --encoder->held_size);
    }
}

static const uint8_t *next_of(uint8_t byte, const uint8_t *text, const uint8_t *end)
{
    const uint8_t *place = (const uint8_t *)memchr(text, byte, (size_t)(end - text));
    return place ? place : end;
}

/* Only the printable stretches with an `@` or a `/`, and the one that a piece ends in, need holding. */
static void take_without_addresses(likewire_encoder *encoder, const uint8_t *text, const uint8_t *end)
{
    const uint8_t *at_sign = next_of('@', text, end);
    const uint8_t *slash = next_of('/', text, end);

    while (text < end && listening(encoder)) {
        if (!encoder->held_size && !encoder->in_address) {
            const uint8_t *clear;
            if (at_sign < text)
                at_sign = next_of('@', text, end);
            if (slash < text)
                slash = next_of('/', text, end);
            for (clear = at_sign < slash ? at_sign : slash; clear > text && printable(clear[-1]);)
                clear--;
            take_text(encoder, text, clear);
            text = clear;
        }
        if (text < end)
            hold(encoder, *text++);
    }
}

/* Documents */

void likewire_begin(likewire_encoder *encoder, const likewire_table *table)
{
    memset(encoder, 0, sizeof *encoder);
    encoder->table = table;
    encoder->status = table->budget ? LIKEWIRE_OK : LIKEWIRE_BAD_TABLE;
    encoder->pending.kind = SEPARATOR;
}

likewire_status likewire_write(likewire_encoder *encoder, const void *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;

    if (size && is_pks(encoder->table))
        take_text(encoder, bytes, bytes + size);
    else if (size)
        take_without_addresses(encoder, bytes, bytes + size);
    return encoder->status;
}

likewire_status likewire_finish(likewire_encoder *encoder, likewire_code *code)
{
    memset(code, 0, sizeof *code);
    if (likewire_write(encoder, " ", 1) != LIKEWIRE_OK)
        return encoder->status;
    release(encoder);
    if (is_pks(encoder->table))
        write_pks(encoder, code);
    else
        write_general(encoder, code);
    if (!code->size)
        code->size = 1;
    return LIKEWIRE_OK;
}

size_t likewire_frame(const likewire_code *codes, size_t count, uint8_t *payload, size_t room, size_t *size)
{
    const size_t shortest = LIKEWIRE_CODE_BYTES + 1; /* which tells it from a bare code */
    size_t taken = 0;
    size_t used = 1;

    while (room >= shortest && taken < count && codes[taken].size && codes[taken].size < room - used) {
        payload[used++] = codes[taken].size;
        memcpy(payload + used, codes[taken].bytes, codes[taken].size);
        used += codes[taken++].size;
    }
    if (taken > 1) {
        payload[0] = FRAME_MARK;
        while (used < shortest)
            payload[used++] = 0;
        *size = used;
        return taken;
    }
    *size = count && codes->size <= room ? codes->size : 0;
    if (!*size)
        return 0;
    memcpy(payload, codes->bytes, *size);
    return 1;
}
