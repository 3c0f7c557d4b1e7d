/* A stream reads and writes through a table of functions, and never through an exported name. So
 * our two go in those tables, for files and for popen alike. */
#ifndef TACHO_WAITS_STDIO_TABLES_H
#define TACHO_WAITS_STDIO_TABLES_H

/* At the start, while there is one thread. */
void stdio_tables_divert(void);

#endif
