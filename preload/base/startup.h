/* The arguments and environment that the process began with. Only glibc tells us. */
#ifndef TACHO_BASE_STARTUP_H
#define TACHO_BASE_STARTUP_H

char **startup_arguments(void);

/* Valid even before the C library has set environ, as in a .preinit_array function. */
char **startup_environment(void);

#endif
