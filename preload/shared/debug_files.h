/* Where the symbols of a stripped file are, as the library finds them. Only this machine's files
 * are searched: no server is ever asked. */
#ifndef TACHO_SHARED_DEBUG_FILES_H
#define TACHO_SHARED_DEBUG_FILES_H

#include "shared/build_id.h"

#include <limits.h>

/* Takes the directories to search before /usr/lib/debug from TACHO_DEBUG_FILES, once. */
void debug_files_read_setting(char *const *environment);

/* Each gives the path of a separate debug file that is known to come from the same build. */
bool debug_file_for_binary(const char *binary, char found[PATH_MAX]);
bool debug_file_for_build(const struct build_id *id, char found[PATH_MAX]);

#endif
