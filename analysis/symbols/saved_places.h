/* The lines and inlined functions of a module's addresses, as the saved names hold them. The same
 * long names and paths come again and again, so each is written once, in `texts`, and then by
 * its index, or -1 for none. Each of `places` is [ADDRESS, IMPORT, FRAME...], with the outermost
 * frame first: [FILE, LINE, NAME, DISPLAY_NAME, FILE_OF_DEFINITION, LINE_OF_DEFINITION]. */
#ifndef TACHO_SYMBOLS_SAVED_PLACES_H
#define TACHO_SYMBOLS_SAVED_PLACES_H

#include "symbols/known_functions.h"

#include <jansson.h>

/* Both take the module's object. The first returns it. */
json_t *saved_places_add(json_t *object, const struct known_functions *module);
void saved_places_read(struct known_functions *module, const json_t *object);

#endif
