#include "render/json_elapsed.h"

#include "render/json_values.h"

#include <math.h>

enum { MOST_CHARGES = 1000, TIMELINE_STEPS = 60, BINS_A_STEP = REPORT_BINS / TIMELINE_STEPS };

static json_t *json_with_shares(json_t *object, const struct elapsed *elapsed, bool has_kernel)
{
    for (enum time_part part = 0; part < TIME_PARTS; part++)
        json_object_set_new(
            object, time_part_names[part],
            json_figure(has_kernel || part > PART_KERNEL ? elapsed_share(elapsed, part) : NAN));
    return object;
}

static json_t *json_of_split(const struct report *report)
{
    json_t *kinds = json_object();
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        json_object_set_new(kinds, wait_kind_names[kind].key,
                            json_figure(elapsed_share_asleep_on(&report->elapsed, kind)));
    json_t *split =
        json_with_shares(json_pack("{so}", "seconds", json_figure(elapsed_all_s(&report->elapsed))),
                         &report->elapsed, report->total.tally.has_system_time);
    json_object_set_new(split, "asleep_on", kinds);
    return split;
}

static json_t *json_of_charge(const struct report *report, const struct charge *charge,
                              const char *kind)
{
    const struct tree_frame *caller =
        charge->caller ? &report->stacks.tree.frames.at[charge->caller] : NULL;
    return json_pack("{ss ss? ss? ss? ss? ss? so so so}", "kind", kind, "call", charge->call,
                     "through", charge->through, "function", caller ? caller->label : NULL,
                     "module", caller ? caller->module : NULL, "file", charge->at.file, "line",
                     json_known(charge->at.file ? charge->at.line : -1), "seconds",
                     json_figure(charge->seconds), "elapsed_share",
                     json_figure(ratio(charge->elapsed_s, elapsed_all_s(&report->elapsed))));
}

static json_t *json_of_waits(const struct report *report)
{
    json_t *waits = json_array();
    list_each (wait, report->stacks.waits) {
        json_t *object = json_of_charge(report, wait, wait_kind_names[wait->kind].key);
        json_object_update_new(
            object, json_pack("{so sb sb}", "calls", json_count(round(wait->calls)), "estimate",
                              wait->is_estimate, "unfinished", wait->is_unfinished));
        json_array_append_new(waits, object);
        if (json_array_size(waits) == MOST_CHARGES)
            break;
    }
    return waits;
}

static json_t *json_of_kernel_times(const struct report *report)
{
    json_t *times = json_array();
    list_each (time, report->stacks.kernel_times)
        if (json_array_size(times) < MOST_CHARGES)
            json_array_append_new(
                times, json_of_charge(report, time, time->call ? "system-call" : "page-faults"));
    return times;
}

static json_t *json_of_step(const struct report *report, size_t step)
{
    double width_s = report->total.wall_s / TIMELINE_STEPS, resident_bytes = 0;
    double start_s = report->window.start_s + (double)step * width_s;
    struct elapsed elapsed = { .has_kinds = false };
    struct tally tally = { .has_traffic = report->total.tally.has_traffic };
    for (size_t bin = step * BINS_A_STEP; bin < (step + 1) * BINS_A_STEP; bin++) {
        tally_add(&tally, &report->bins[bin], 1);
        resident_bytes = fmax(resident_bytes, report->resident_bytes[bin]);
        for (enum time_part part = 0; part < TIME_PARTS; part++)
            elapsed.part_s[part] += report->elapsed.bin_s[bin][part];
    }
    json_t *object = json_pack("{so so so so so so so}", "start_s", json_figure(start_s), "end_s",
                               json_figure(start_s + width_s), "read_bytes",
                               json_count(round(tally_bytes(&tally, READ))), "written_bytes",
                               json_count(round(tally_bytes(&tally, WRITTEN))), "bytes_per_read",
                               json_figure(tally_bytes_a_call(&tally, READ)), "bytes_per_write",
                               json_figure(tally_bytes_a_call(&tally, WRITTEN)), "resident_bytes",
                               json_count(resident_bytes > 0 ? resident_bytes : NAN));
    return json_with_shares(object, &elapsed, report->total.tally.has_system_time);
}

json_t *json_with_elapsed(json_t *object, const struct report *report)
{
    json_t *steps = json_array();
    for (size_t step = 0; step < TIMELINE_STEPS; step++)
        json_array_append_new(steps, json_of_step(report, step));
    json_object_update_new(
        object,
        json_pack("{so so so so}", "elapsed", json_of_split(report), "waits",
                  report->elapsed.has_kinds ? json_of_waits(report) : json_null(), "kernel_times",
                  report->total.tally.has_faults ? json_of_kernel_times(report) : json_null(),
                  "timeline", steps));
    return object;
}
