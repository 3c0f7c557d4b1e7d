#include "report/rows/resident_memory.h"

#include <math.h>

struct bin {
    uint32_t most_kb, latest_kb;
    uint64_t latest_ns;
};

static size_t bin_at(const struct report *report, double time_s)
{
    double place = ratio(time_s - report->window.start_s, report->total.wall_s) * REPORT_BINS;
    return place > 0 ? (size_t)fmin(place, REPORT_BINS - 1) : 0;
}

void resident_memory_add(struct report *report, const struct history *history)
{
    struct bin bins[REPORT_BINS] = { { 0 } };
    if (!history->recording->process.resident_kb)
        return;
    list_each (log, history->recording->threads)
        list_each (sample, log->samples) {
            double time_s = history_time_of_ns(history, sample->time_ns);
            struct bin *bin = &bins[bin_at(report, time_s)];
            if (time_s > report->window.end_s)
                break;
            if (time_s >= report->window.start_s && sample->resident_kb > bin->most_kb)
                bin->most_kb = sample->resident_kb;
            if (sample->time_ns > bin->latest_ns)
                *bin = (struct bin){ bin->most_kb, sample->resident_kb, sample->time_ns };
        }
    uint32_t latest_kb = 0;
    for (size_t i = bin_at(report, history->life.start_s); i <= bin_at(report, history->life.end_s);
         i++) {
        latest_kb = bins[i].latest_kb ? bins[i].latest_kb : latest_kb;
        report->resident_bytes[i] +=
            1024.0F * (float)(bins[i].most_kb ? bins[i].most_kb : latest_kb);
    }
}
