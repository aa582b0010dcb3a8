/* Encodes the lines at `documents`, which end at byte FF, in pieces of 1 to 7 bytes. Prints each code in hex, and
 * then the depth that the stack has reached. */
#include "likewire.h"
#include "likewire_model.h"

enum { WRITE_STRING = 4, EXIT = 24, NORMAL_END = 0x20026 };

extern const uint8_t documents[];
extern uint8_t stack_floor[], stack_top[];

static void ask_host(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const uint8_t *bytes, uint32_t size)
{
    char line[2 * LIKEWIRE_CODE_BYTES + 2];
    for (uint32_t i = 0; i < 2 * size; i++)
        line[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    line[2 * size] = '\n';
    line[2 * size + 1] = 0;
    ask_host(WRITE_STRING, (uintptr_t)line);
}

void reset(void)
{
    static likewire_table table;
    static likewire_encoder encoder;
    likewire_code code;
    const uint8_t *untouched = stack_floor;
    uint32_t depth;

    likewire_open(&table, likewire_model, sizeof likewire_model);
    for (const uint8_t *text = documents; *text != 0xFF; text++) {
        likewire_begin(&encoder, &table);
        while (*text != '\n') {
            size_t size = 1;
            while (size <= *text % 7u && text[size] != '\n')
                size++;
            likewire_write(&encoder, text, size);
            text += size;
        }
        likewire_finish(&encoder, &code);
        print(code.bytes, code.size);
    }
    while (!*untouched) /* QEMU's RAM begins as zeros */
        untouched++;
    depth = (uint32_t)(stack_top - untouched);
    print((const uint8_t *)&depth, sizeof depth);
    ask_host(EXIT, NORMAL_END);
}
