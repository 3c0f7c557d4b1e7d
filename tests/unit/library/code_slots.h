/* The geometry of code_slots.S, shared by C and assembly. */
#ifndef TACHO_TESTS_CODE_SLOTS_H
#define TACHO_TESTS_CODE_SLOTS_H

#define SLOTS 740
#define SLOT_BYTES 4096
#define SLOT_TAIL_BYTES 16 /* outside the function, for a helper and a constant */
#define TABLE_BYTES 512

#endif
