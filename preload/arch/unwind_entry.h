/* Unwind information for one instruction of moved code.
 *
 * Moved code makes no calls, so an unwinder meets it only where a signal has interrupted it. We
 * describe it as a frame of its own whose caller is the original function, stopped at the matching
 * instruction. From there the program's own tables apply, with their cleanups and catches. */
#ifndef TACHO_ARCH_UNWIND_ENTRY_H
#define TACHO_ARCH_UNWIND_ENTRY_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* A module of one instruction, as the dynamic loader would describe it. */
struct unwind_entry {
    ElfW(Phdr) segments[2];
    void *eh_frame_header;
};

/* NULL unless the address is in moved code. An entry never changes or goes, since an unwinder may
 * be preempted for any time, or cache it. Safe in a signal handler. */
const struct unwind_entry *unwind_entry_for(uintptr_t address);

#endif
