CFLAGS ?= -O3
WARNINGS = -std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Wvla -Wcast-qual -Wstrict-prototypes

likewire-encode: likewire-encode.c likewire.c likewire.h
	$(CC) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ likewire-encode.c likewire.c

.PHONY: clean
clean:
	rm -f likewire-encode
