#include "report/rows/resident_memory.h"

struct bin {
    uint32_t most_kb, latest_kb;
    uint64_t latest_ns;
};

void resident_memory_add(struct report *report, const struct history *history)
{
    struct bin bins[REPORT_BINS] = { { 0 } };
    if (!history->recording->process.resident_kb)
        return;
    list_each (log, history->recording->threads)
        list_each (sample, log->samples) {
            double time_s = history_time_of_ns(history, sample->time_ns);
            struct bin *bin = &bins[report_bin_at(report, time_s)];
            if (time_s > report->window.end_s)
                break;
            if (time_s >= report->window.start_s && sample->resident_kb > bin->most_kb)
                bin->most_kb = sample->resident_kb;
            if (sample->time_ns > bin->latest_ns)
                *bin = (struct bin){ bin->most_kb, sample->resident_kb, sample->time_ns };
        }
    uint32_t latest_kb = 0;
    size_t last = report_bin_at(report, history->life.end_s);
    for (size_t i = report_bin_at(report, history->life.start_s); i <= last; i++) {
        latest_kb = bins[i].latest_kb ? bins[i].latest_kb : latest_kb;
        report->resident_bytes[i] +=
            1024.0F * (float)(bins[i].most_kb ? bins[i].most_kb : latest_kb);
    }
}
