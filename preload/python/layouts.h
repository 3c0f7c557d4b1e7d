/* Where each build of CPython keeps what a stack needs, as offsets in bytes. They are the same on
 * both architectures. tests/programs/python/check_layout.c holds them against a build's headers. */
#ifndef TACHO_PYTHON_LAYOUTS_H
#define TACHO_PYTHON_LAYOUTS_H

#include <stdint.h>

/* In any object, from the end of its reference counts. */
enum {
    OBJECT_TYPE = 0,
    OBJECT_SIZE = 8,
    BYTES_DATA = 24,
    TEXT_LENGTH = 8,
    TEXT_HASH = 16,
    TEXT_STATE = 24,
    TYPE_BASIC_SIZE = 24,
};

/* From this owner on, a frame is only the mark of a call from C, and lies on the C stack. */
enum { OWNER_IS_GENERATOR = 1, OWNER_IS_C = 3 };

/* An optional member is 0 where the version has no such thing. */
struct python_layout {
    uint8_t minor;
    uint8_t counts_bytes; /* at the start of every object */
    struct {
        uint8_t id;
        uint8_t innermost; /* its frame, or its _PyCFrame */
    } thread;
    struct {
        uint8_t frame, previous; /* the second is optional */
    } cframe;
    struct {
        uint8_t previous, code, instruction;
        uint8_t owner, is_entry, copy; /* optional; the last is of its thread's own bytecode */
    } frame;
    struct {
        uint8_t size; /* without its bytecode, which follows from 3.11 on */
        uint8_t first_line, file, name, line_table;
        uint8_t qualified_name, first_traceable, copies; /* optional */
    } code;
    struct {
        uint8_t ascii_data, other_data;
        uint8_t kind_bit; /* of its state; then come the flags `compact` and `ascii` */
    } text;
};

/* A minor version of 0 ends them. */
extern const struct python_layout python_layouts[];

#endif
