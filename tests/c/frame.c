/* frame ROOM SIZE...: prints the payloads for codes of these sizes. The bytes of code number n are all n. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "likewire.h"

int main(int count, char **arguments)
{
    const size_t room = (size_t)atoi(arguments[1]);
    const size_t total = (size_t)count - 2;
    uint8_t *payload = malloc(room);
    likewire_code codes[256];
    size_t size, taken;

    for (size_t i = 0; i < total; i++) {
        codes[i].size = (uint8_t)atoi(arguments[i + 2]);
        memset(codes[i].bytes, (int)i, LIKEWIRE_CODE_BYTES);
    }
    for (size_t sent = 0; (taken = likewire_frame(codes + sent, total - sent, payload, room, &size)) > 0; sent += taken) {
        for (size_t i = 0; i < size; i++)
            printf("%02x", payload[i]);
        puts("");
    }
    free(payload);
    return 0;
}
