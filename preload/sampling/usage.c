#include "sampling/usage.h"

#include "base/syscall.h"
#include "base/text.h"
#include "store/store.h"

#include <stdatomic.h>

enum { RESIDENT_PERIOD_NS = 100000000, STATUS_BYTES = 4096, IO_BYTES = 256 };

static _Atomic bool has_closed;
static _Atomic uint64_t resident_due_ns;
static _Atomic uint64_t untimed_read, untimed_written;

void usage_begin(void)
{
    own_traffic.read = own_traffic.written = untimed_read = untimed_written = 0;
    resident_due_ns = 0;
}

static uint64_t excess(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

void usage_finish(void)
{
    store_header()->untimed_read_bytes = excess(untimed_read, own_traffic.read);
    store_header()->untimed_written_bytes = excess(untimed_written, own_traffic.written);
}

static bool read_counts(const struct thread *thread, uint64_t *read, uint64_t *written)
{
    char text[IO_BYTES];
    return text_read_numbered_file("/proc/self/task/", thread->record->tid, "/io", text,
                                   sizeof text) &&
           text_number_after(text, "rchar", read) && text_number_after(text, "wchar", written);
}

void usage_start_thread(struct thread *thread)
{
    read_counts(thread, &thread->usage.read_origin, &thread->usage.written_origin);
}

/* An exec that fails leaves the thread to be finished again, so the origins move on. */
void usage_finish_thread(struct thread *thread)
{
    struct usage_state *usage = &thread->usage;
    const uint64_t *reading = thread->record->reading;
    uint64_t read, written;
    if (!read_counts(thread, &read, &written))
        return;
    read = excess(read, usage->read_origin + reading[READING_READ_BYTES]);
    written = excess(written, usage->written_origin + reading[READING_WRITTEN_BYTES]);
    usage->read_origin += read;
    usage->written_origin += written;
    untimed_read += read;
    untimed_written += written;
    store_header()->has_untimed_io = true;
}

void usage_notice_peak(uint32_t max_rss_kb)
{
    struct record_header *header = store_header();
    if (max_rss_kb <= header->max_rss_kb)
        return;
    if (header->resident_kb)
        header->resident_kb = max_rss_kb;
    header->max_rss_kb = max_rss_kb;
}

/* The main thread's status lacks the sizes once that thread has ended. */
void usage_sample(uint64_t now_ns)
{
    struct record_header *header = store_header();
    uint64_t due_ns = resident_due_ns, kb;
    char text[STATUS_BYTES];
    if (now_ns < due_ns ||
        !atomic_compare_exchange_strong(&resident_due_ns, &due_ns, now_ns + RESIDENT_PERIOD_NS) ||
        !usage_may_open_file() || !text_read_file("/proc/thread-self/status", text, sizeof text))
        return;
    if (text_number_after(text, "\nVmRSS:", &kb))
        header->resident_kb = (uint32_t)kb;
    if (!text_number_after(text, "\nVmSwap:", &kb))
        return;
    header->has_swapped_kb = true;
    if (kb > header->most_swapped_kb)
        header->most_swapped_kb = (uint32_t)kb;
}

void usage_notice_close(void)
{
    if (!atomic_load_explicit(&has_closed, memory_order_relaxed))
        has_closed = true;
}

bool usage_may_open_file(void)
{
    return !atomic_exchange(&has_closed, false) || thread_state_count() < 2;
}
