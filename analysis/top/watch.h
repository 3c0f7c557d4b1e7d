/* Follows the profiled processes of this node from one look to the next. */
#ifndef TACHO_TOP_WATCH_H
#define TACHO_TOP_WATCH_H

#include "top/view.h"

struct watch;

/* Takes the first look. With paths, which must be resolved and stay valid, it follows the processes
 * whose records belong under them; without, all of this user's. */
struct watch *watch_create(char *const *paths, size_t count);

/* Whether the latest look found no process. */
bool watch_is_empty(const struct watch *watch);

/* Takes another look, and gives what happened since the one before. The caller frees the view. */
struct live_view watch_look(struct watch *watch);

void watch_free(struct watch *watch);

#endif
