#include "timeline/kernel_work.h"

#include <math.h>

static const double longest_fault_s = 0.001; /* that of a huge page, in a virtual machine */

/* The loader reads less, and so do the programs that have come before an exec. */
static const double least_untimed_bytes = 256 * 1024;

/* The most that page faults can have taken of a stretch. */
static double room_for_faults_s(const struct stretch *stretch)
{
    const struct tally *tally = &stretch->tally;
    return stretch->sample && stretch->sample->may_follow_fault && tally->system_s > 0
               ? fmin(tally_program_s(tally), tally->page_faults * longest_fault_s)
               : 0;
}

static void place_in_thread(struct thread_history *thread)
{
    double left_s = 0, room_s = 0;
    list_each (stretch, thread->stretches) {
        if (stretch->sample && stretch->sample->follows_system_call)
            stretch->system_call_s = tally_program_s(&stretch->tally);
        left_s += stretch->sample ? stretch->tally.system_s - stretch->system_call_s : 0;
        room_s += stretch->fault_s = room_for_faults_s(stretch);
    }
    double share = left_s < room_s ? fmax(left_s, 0) / room_s : 1;
    list_each (stretch, thread->stretches)
        stretch->fault_s *= room_s > 0 ? share : 0;
}

void kernel_work_place(struct history *history)
{
    list_each (thread, history->threads)
        if (history->recording->process.has_parts)
            place_in_thread(thread);
}

void kernel_work_add_untimed_io(struct history *history)
{
    const struct process_facts *facts = &history->recording->process;
    const double bytes[DIRECTIONS] = { (double)facts->untimed_read_bytes,
                                       (double)facts->untimed_written_bytes };
    for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
        double cpu_s = 0;
        if (bytes[direction] <= (facts->times_waits ? least_untimed_bytes : 0))
            continue;
        list_each (thread, history->threads)
            cpu_s += reading_cpu_s(&thread->log->totals.reading);
        list_each (thread, history->threads)
            list_each (stretch, thread->stretches)
                stretch->tally.traffic[direction].bytes +=
                    cpu_s > 0 ? bytes[direction] * stretch->tally.cpu_s / cpu_s : 0;
    }
}
