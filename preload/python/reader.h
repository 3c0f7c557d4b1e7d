/* Reads the interpreter's memory without a fault. README.md says when each way is safe. */
#ifndef TACHO_PYTHON_READER_H
#define TACHO_PYTHON_READER_H

#include <stdbool.h>
#include <stdint.h>

enum python_access {
    ACCESS_COPIED,  /* by the kernel, since another thread may unmap it */
    ACCESS_TESTED,  /* in place, once the kernel has said that the page can be read */
    ACCESS_TRUSTED, /* in place */
};

enum { READER_WINDOWS = 3, READER_WINDOW_BYTES = 2048, READER_PAGES = 64 };

struct python_reader {
    enum python_access access;
    unsigned credit; /* system calls that it may still make */
    bool has_failed; /* since this was last cleared */
    unsigned copies;
    uintptr_t starts[READER_WINDOWS];
    union {
        uint64_t windows[READER_WINDOWS][READER_WINDOW_BYTES / sizeof(uint64_t)];
        uintptr_t pages[READER_PAGES];
    };
};

void python_reader_begin(struct python_reader *reader, enum python_access access);

/* The aligned word that holds the address, shifted so that the address is its lowest byte. Where it
 * cannot be read, it is 0 and the reader has failed. */
uint64_t python_read(struct python_reader *reader, uintptr_t address);

#endif
