#include "model/loops.h"

#include "util/strings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const loop_part_names[LOOP_PART_KINDS] = { "vector", "remainder", "scalar", "integer" };

/* Of its time. A count that missed more says little of a trip. */
static const double least_counted = 0.5;

static bool has_trips(const struct hot_loop *loop)
{
    return loop->parts.at->trips > 0 &&
           loop->row.counted_s >= least_counted * loop->row.tally.cpu_s;
}

/* One that never ended was still entered. */
double loop_trips(const struct hot_loop *loop)
{
    const struct loop_part *part = loop->parts.at;
    return has_trips(loop) && !isnan(part->entries) ? part->trips / fmax(part->entries, 1) : NAN;
}

double loop_cycles_per_trip(const struct hot_loop *loop)
{
    const struct code_row *row = &loop->row;
    if (!has_trips(loop) || !code_is_timed(row))
        return NAN;
    double counted_s = loop->parts.at->cpu_s * row->counted_s / row->tally.cpu_s;
    return counted_s * tally_delivered_ghz(&row->tally) * 1e9 / loop->parts.at->trips;
}

char *loop_place(const struct hot_loop *loop)
{
    if (!loop->first.file)
        return string_format("%s+0x%" PRIx64, loop->module, loop->parts.at->address);
    char *place = string_format("%s:%d", basename(loop->first.file), loop->first.line);
    if (loop->last_line > loop->first.line)
        string_append(&place, "-%d", loop->last_line);
    return place;
}

char *loop_label(const struct hot_loop *loop)
{
    char *place = loop_place(loop);
    char *label = loop->is_inlined ? string_format("%s, %s", loop->function, place) : NULL;
    if (label)
        free(place);
    return label ? label : place;
}

/* By time, or where it has too few samples for that, by FLOPs. */
char *loop_parts_text(const struct hot_loop *loop)
{
    double amounts[LOOP_PART_KINDS] = { 0 }, all = 0;
    char *text = NULL;
    int shown = 0;
    list_each (part, loop->parts) {
        double amount = code_is_timed(&loop->row) ? part->cpu_s : fmax(part->flops, 0);
        amounts[part->kind] += amount;
        all += amount;
    }
    for (enum loop_part_kind kind = 0; kind < LOOP_PART_KINDS; kind++)
        if (round(100 * amounts[kind] / all) >= 1)
            string_append(&text, "%s%.0f%% %s", shown++ ? ", " : "", 100 * amounts[kind] / all,
                          loop_part_names[kind]);
    if (shown > 1)
        return text;
    free(text);
    return NULL;
}
