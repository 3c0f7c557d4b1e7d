/* Gathers the samples and the counted work of all records, by their place in a module's file. */
#ifndef TACHO_REPORT_FUNCTIONS_HOT_SPOTS_H
#define TACHO_REPORT_FUNCTIONS_HOT_SPOTS_H

#include "model/report.h"
#include "symbols/saved_names.h"
#include "timeline/history.h"

enum { SPOT_SLOTS = 1 << 17 };

struct spot {
    size_t module;
    uint64_t address; /* as in the module's file */
    struct code_row row;
};

struct spot_module {
    struct code_origin origin;
    struct code_row unplaced; /* of rare spots that found no room */
};

struct hot_spots {
    LIST(struct spot) all;
    LIST(struct spot_module) modules;
    uint32_t slots[SPOT_SLOTS]; /* a hash table of places in `all`, counted from 1 */
    struct saved_names *names;
    const struct report *report; /* its bins say how many CPUs were busy when */
};

struct hot_spots *hot_spots_create(const struct report *report, struct saved_names *names);
void hot_spots_add(struct hot_spots *spots, const struct history *history);
void hot_spots_free(struct hot_spots *spots);

#endif
