/* Closing descriptors in bulk, whatever the age of the C library and the kernel. */
#ifndef TACHO_SHARED_CLOSING_H
#define TACHO_SHARED_CLOSING_H

#include <sys/syscall.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* As closefrom. It allocates nothing, and closes only through syscall, which in
 * libtacho.so spares our own descriptors. */
void close_from(int lowest);

#endif
