/* How much more memory this process can use without being refused, slowed or killed. */
#ifndef TACHO_CHECK_NODE_MEMORY_ROOM_H
#define TACHO_CHECK_NODE_MEMORY_ROOM_H

struct memory_room {
    double bytes;      /* INFINITY if no limit is known */
    const char *limit; /* the tightest one, in words */
};

/* `root` is put before /proc and /sys, and is empty except in tests. */
struct memory_room memory_room(const char *root);

#endif
