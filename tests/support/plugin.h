/* A library for the dlopen hosts. */
#ifndef TESTS_PLUGIN_H
#define TESTS_PLUGIN_H

#define PLUGIN_FILE "libhost_plugin.so"

enum { OWNER_PLUGIN = 1, OWNER_PROGRAM };

/* A program may define this too; plugin_ask returns the answer of the one it was bound to. */
int plugin_owner(void);
int plugin_ask(void);

#endif
