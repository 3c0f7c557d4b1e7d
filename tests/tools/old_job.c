/* Imitates a profiled process that has run for hours and goes on, with the library's own store.
 *
 *   old-job DIRECTORY HOURS THREADS [RANK]
 *
 * The record gets as many samples as that age leaves, but their times are squeezed into the last
 * second. Then it prints a line, and adds a sample to each thread every 10 ms until it is killed.
 * Each thread ran at 3 GHz and 1 GFLOPS in the past. It now runs at 2.5 GHz and 10 GFLOPS, in
 * imitated_work, except that the last of several threads has only 1.5 GHz. */
#include "store/series.h"
#include "store/store.h"
#include "util/clock.h"
#include "util/list.h"

#include <elf.h>
#include <err.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { INTERVAL_US = 10000, RING_LEVEL = 5, SAMPLES_PER_RING_ITEM = 13, AGEING_STEPS = 200 };
enum { TICKS_PER_NS = 2, PAST_NS = 1000000000 };

struct imitated_thread {
    struct record_thread *record;
    struct series series;
    uint32_t last_kept;
};

struct pace {
    double ghz, gflops;
    uintptr_t pc;
};

static unsigned thread_count;

__attribute__((noinline)) static void imitated_work(void)
{
    usleep(INTERVAL_US);
}

static struct record_time time_at(uint64_t ns)
{
    return (struct record_time){ TICKS_PER_NS * ns, ns };
}

static uint64_t now_ns(void)
{
    return (uint64_t)(clock_seconds(CLOCK_MONOTONIC_RAW) * 1e9);
}

static size_t sample_bytes(void)
{
    return sizeof(struct record_sample) + record_reading_bytes(0);
}

static void fill(struct record_sample *sample, const struct record_thread *record, uintptr_t pc)
{
    *(struct record_sample *)must_exist(sample) = (struct record_sample){
        .time = record->last, .pc = pc, .cpu = (uint16_t)record->cpu, .samples = record->samples
    };
    memcpy(sample->reading, record->reading, record_reading_bytes(0));
}

static void advance(struct imitated_thread *thread, uint64_t ns, uint32_t samples, struct pace pace)
{
    struct record_thread *record = thread->record;
    uint32_t offset = store_offset_of(record);
    uint64_t ran_ns = ns - record->last.ns;

    record->reading[READING_CPU_NS] += ran_ns;
    record->reading[READING_PROBED_NS] += ran_ns;
    record->reading[READING_PROBE_WORK] += (uint64_t)((double)ran_ns * pace.ghz / TICKS_PER_NS);
    record->reading[READING_CODE_FLOPS] += (uint64_t)((double)ran_ns * pace.gflops);
    record->last = time_at(ns);
    record->samples += samples;
    if ((record->samples - thread->last_kept) >> thread->series.level) {
        fill(series_next(&thread->series, BLOCK_SAMPLES, offset, sample_bytes()), record, pace.pc);
        series_commit(&thread->series, sample_bytes(), thread_count);
        thread->last_kept = record->samples;
    }
    if (thread->series.level >= RING_LEVEL && record->samples % SAMPLES_PER_RING_ITEM == 0) {
        fill(series_next_latest(&thread->series, offset, sample_bytes()), record, pace.pc);
        series_commit_latest(&thread->series);
    }
}

static void age(struct imitated_thread *threads, double hours)
{
    double all = hours * 3600e6 / INTERVAL_US;
    for (int step = AGEING_STEPS; step >= 0; step--)
        for (struct imitated_thread *thread = threads; thread < threads + thread_count; thread++)
            while (thread->record->samples < all * pow(0.9, step)) {
                uint32_t more = 1U << thread->series.level;
                double part = (thread->record->samples + more) / (2 * all + 1);
                advance(thread, thread->record->start.ns + (uint64_t)(part * PAST_NS), more,
                        (struct pace){ 3, 1, (uintptr_t)age });
            }
}

static int add_own_module(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct record_module *module = must_exist(store_claim(BLOCK_MODULE, sizeof *module + PATH_MAX));
    (void)size;
    (void)unused;
    module->start = module->load_bias = info->dlpi_addr;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            module->end = info->dlpi_addr + part->p_vaddr + part->p_memsz;
    return realpath("/proc/self/exe", module->path) != NULL;
}

static struct imitated_thread *begin(const char *directory, int rank)
{
    struct record_header header = {
        .pid = (uint32_t)getpid(),
        .rank = rank,
        .machine = EM_X86_64,
        .interval_us = INTERVAL_US,
        .flops_mode = FLOPS_CODE,
        .start = time_at(now_ns() - PAST_NS),
        .start_unix_ns = (uint64_t)(clock_seconds(CLOCK_REALTIME) * 1e9) - PAST_NS,
        .host = "node",
        .run = "old",
        .program = "solver",
    };
    header.opened = time_at(header.start.ns - 1000);
    if (store_open(directory, 0600, &header))
        errx(EXIT_FAILURE, "cannot write a record in %s", directory);
    dl_iterate_phdr(add_own_module, NULL);

    struct imitated_thread *threads = allocate(thread_count, sizeof *threads);
    for (uint32_t i = 0; i < thread_count; i++) {
        struct record_thread *record = threads[i].record =
            must_exist(store_claim(BLOCK_THREAD, sizeof *record + record_reading_bytes(0)));
        record->tid = header.pid + i;
        record->cpu = i;
        record->start = record->last = header.start;
        strcpy(record->name, "solver");
    }
    return threads;
}

int main(int argc, char **argv)
{
    thread_count = argc >= 4 ? (unsigned)strtoul(argv[3], NULL, 10) : 0;
    if (!thread_count)
        errx(2, "usage: old-job DIRECTORY HOURS THREADS [RANK]");
    struct imitated_thread *threads =
        begin(argv[1], argc > 4 ? (int)strtol(argv[4], NULL, 10) : -1);
    age(threads, strtod(argv[2], NULL));
    for (bool is_first = true;; is_first = false) {
        uint64_t ns = now_ns();
        for (unsigned i = 0; i < thread_count; i++)
            advance(&threads[i], ns, 1,
                    (struct pace){ i && i + 1 == thread_count ? 1.5 : 2.5, 10,
                                   (uintptr_t)imitated_work });
        if (is_first)
            dprintf(STDOUT_FILENO, "%llu bytes\n", (unsigned long long)store_header()->used);
        imitated_work();
    }
}
