#include "runtime/sampler.h"

#include "arch/code_counter.h"
#include "arch/cpu.h"
#include "runtime/activity.h"
#include "runtime/calls.h"
#include "runtime/credit.h"
#include "runtime/meter.h"
#include "runtime/modules_seen.h"
#include "runtime/sample_signal.h"
#include "runtime/sample_stack.h"
#include "runtime/scheduling.h"
#include "runtime/settings.h"
#include "runtime/thread_name.h"
#include "store/store.h"

enum { SAMPLES_PER_NAME = 16 };

struct interruption {
    struct thread *thread;
    uintptr_t pc, sp;
};

static bool counts_code;

/* Code can be execute-only, and the page next to it unmapped. */
static void copy_code(uint8_t *to, uintptr_t pc)
{
    uintptr_t first = pc - RECORD_CODE_BEFORE;
    bool readable = false;
    for (uintptr_t at = first; at < first + RECORD_CODE_BYTES; at++) {
        if (at == first || at % SMALL_PAGE == 0)
            readable = memory_is_readable(at);
        *to++ = readable ? *(const uint8_t *)at : 0;
    }
}

static void keep_sample(struct thread *thread, uintptr_t interrupted_pc, struct sighting sighting)
{
    const struct record_thread *record = thread->record;
    struct sampler_state *sampler = &thread->sampler;
    size_t reading_bytes = meter_words() * sizeof(uint64_t);
    size_t bytes = sizeof(struct record_sample) + reading_bytes;
    struct record_sample *sample =
        series_next(&sampler->series, BLOCK_SAMPLES, store_offset_of(record), bytes);
    if (!sample)
        return;
    *sample = (struct record_sample){
        .time = record->last,
        .pc = sighting.pc,
        .flags = sighting.flags,
        .short_blas_flops = record->short_blas_flops,
        .cpu = (uint16_t)record->cpu,
        .samples = record->samples,
        .calling_samples = sampler->calling_samples,
        .helping_samples = sampler->helping_samples,
    };
    copy_code(sample->code, interrupted_pc);
    __builtin_memcpy(sample->reading, record->reading, reading_bytes);
    series_commit(&sampler->series, bytes, sampled_threads);
    sampler->last_kept = record->samples;
    modules_seen_add(sighting.pc);
}

static void take_sample(void *argument)
{
    const struct interruption *at = argument;
    struct thread *thread = at->thread;
    struct record_thread *record = thread->record;
    struct sampler_state *sampler = &thread->sampler;

    if (!is_recording() || !meter_update(thread, PROBE_ALWAYS))
        return;
    if (!record->samples++) {
        sampled_threads++;
        if (!store_header()->cpu.family)
            cpu_describe(&store_header()->cpu);
    }
    scheduling_sample(thread);
    thread_name_refresh(record, record->samples % SAMPLES_PER_NAME == 1);
    calls_drop_dead(thread, at->pc, at->sp);
    bool blas_elsewhere = credit_sample(thread);
    sampler->calling_samples += thread->calls.blas_depth != 0;
    sampler->helping_samples += !thread->calls.blas_depth && blas_elsewhere;
    __builtin_memcpy(sampler->reading, record->reading, meter_words() * sizeof(uint64_t));
    struct sighting sighting =
        counts_code ? code_counter_observe(at->pc) : (struct sighting){ at->pc, 0 };
    if ((record->samples - sampler->last_kept) >> sampler->series.level)
        keep_sample(thread, at->pc, sighting);
}

/* On whatever stack the signal found, so it stays shallow. */
static void on_timer(ucontext_t *context)
{
    struct interruption at = { current_thread, cpu_context_pc(context), cpu_context_sp(context) };
    if (!at.thread)
        return;
    sample_stack_drop_if_retired(at.thread, context);
    if (!lock_try(&at.thread->lock))
        return;
    thread_run_locked(at.thread, take_sample, &at);
    lock_release(&at.thread->lock);
}

void sampler_start(void)
{
    if (settings.flops == FLOPS_CODE) {
        const char *failure =
            settings.interval_us ? code_counter_start(&thread_code_flops) : "sampling is off";
        if (failure)
            store_note(NOTE_NO_CODE_COUNT, 0, NULL, failure);
        counts_code = !failure;
    }
    if (settings.interval_us)
        sample_signal_install(on_timer);
}
