/* Opens a saved 'tacho check --format json', of this or an earlier release. */
#ifndef TACHO_CHECK_SAVED_H
#define TACHO_CHECK_SAVED_H

#include <jansson.h>
#include <stdbool.h>

#include "model/roofs.h"

/* Returns NULL, or what is wrong with the file, which the caller frees. A check has a "host" that
 * is a string. The caller releases *check either way. */
char *saved_check_load(const char *path, json_t **check);

/* Whether it is a number that a node's GHz, GFLOPS or GB/s could be. */
bool saved_is_rate(const json_t *value);

/* Reads its roofs back. The result is that of saved_check_load. */
char *saved_roofs_read(const char *path, struct roofline *roofline);

#endif
