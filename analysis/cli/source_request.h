/* The part of 'tacho report' that shows code line by line: --source. */
#ifndef TACHO_CLI_SOURCE_REQUEST_H
#define TACHO_CLI_SOURCE_REQUEST_H

#include "render/formats.h"

/* After getopt has read --source: its NAME or NULL. The next word is one unless it is an option, a
 * directory or a record, and is then taken out of getopt's way. */
const char *source_request_take_name(int argc, char **argv);

/* With no name, the hottest functions. Returns an exit status. */
int source_request_show(const struct report *report, const char *name,
                        const struct render_options *options);

#endif
