/* What the program's own unwinder is told about moved code, when it asks the dynamic loader.
 *
 * Moved code makes no calls, so an unwinder meets it only where a signal has interrupted it. We
 * describe it as a frame of its own whose caller is the original function, stopped at the matching
 * instruction. From there the program's own tables apply, with their cleanups and catches. */
#ifndef TACHO_UNWIND_MOVED_FRAMES_H
#define TACHO_UNWIND_MOVED_FRAMES_H

#include "loader/object_table.h"

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *data);

/* These go on where _dl_find_object and dl_iterate_phdr have found nothing. Both are safe in a
 * signal handler. */
bool moved_frames_find_object(void *address, struct dl_find_object *found);
int moved_frames_visit(module_visitor *visit, void *data);

#endif
