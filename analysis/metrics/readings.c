#include "metrics/readings.h"

#include <string.h>

enum { CACHED_CODES = 1 << 14, PLAIN_ARITHMETIC_SAMPLES = 2, SURELY_RAN_NS = 1000000 };

static const double slowest_ghz = 0.01, fastest_ghz = 10;

struct code_facts sample_code(const struct recording *recording, const struct record_sample *sample)
{
    static struct {
        uint32_t machine;
        uint8_t code[RECORD_CODE_BYTES];
        struct code_facts facts;
    } cache[CACHED_CODES];
    uint64_t words[2];
    memcpy(words, sample->code + RECORD_CODE_BEFORE, sizeof words);
    size_t slot = ((words[0] * 31 + words[1]) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % CACHED_CODES;

    if (cache[slot].machine != recording->header->machine ||
        memcmp(cache[slot].code, sample->code, sizeof sample->code) != 0) {
        cache[slot].machine = recording->header->machine;
        memcpy(cache[slot].code, sample->code, sizeof sample->code);
        cache[slot].facts = query_code(recording->header->machine, sample->code);
    }
    return cache[slot].facts;
}

static uint32_t flop_events(const struct recording *recording)
{
    uint32_t events = 0;
    for (uint32_t i = 0; i < recording->header->event_count; i++)
        events |= (uint32_t)(recording->events[i]->role == ROLE_FLOPS) << i;
    return events;
}

static double counted_flops(const struct recording *recording, const uint64_t *before,
                            const uint64_t *after)
{
    double flops = 0;
    for (uint32_t i = 0; i < recording->header->event_count; i++)
        if (recording->events[i]->role == ROLE_FLOPS)
            flops += (double)(after[READING_EVENTS + i] - before[READING_EVENTS + i]) *
                     recording->events[i]->weight;
    return flops;
}

static const uint64_t zero_reading[READING_MAX_WORDS];

bool readings_show_counted_flops(const struct recording *recording)
{
    list_each (log, recording->threads)
        if (counted_flops(recording, zero_reading, log->totals->reading) > 0)
            return true;
    return false;
}

static bool is_counting(const struct record_thread *totals)
{
    return totals->flags & THREAD_COUNTING && !(totals->flags & THREAD_COUNTERS_GONE);
}

bool readings_show_dead_flops(const struct recording *recording)
{
    uint32_t events = flop_events(recording);
    size_t arithmetic = 0;
    if (!events || readings_show_counted_flops(recording))
        return false;
    list_each (log, recording->threads) {
        if (!is_counting(log->totals) || log->totals->void_events & events)
            continue;
        list_each (sample, log->samples)
            arithmetic += sample_code(recording, *sample).is_certain;
    }
    return arithmetic >= PLAIN_ARITHMETIC_SAMPLES;
}

static int word_of(const struct interpreter *interpreter, enum event_role role)
{
    const struct recording *recording = interpreter->recording;
    for (uint32_t i = 0; i < recording->header->event_count; i++)
        if (recording->events[i]->role == role && !(interpreter->void_events >> i & 1))
            return READING_EVENTS + (int)i;
    return -1;
}

static void distrust(struct interpreter *interpreter, int *word)
{
    interpreter->faults |= FAULT_CLOCK;
    interpreter->void_events |= 1U << (*word - READING_EVENTS);
    *word = -1;
}

static void check_clock(struct interpreter *interpreter, const uint64_t *total)
{
    if (total[READING_CPU_NS] < SURELY_RAN_NS)
        return;
    int *words[] = { &interpreter->cycles, &interpreter->ref_cycles, &interpreter->instructions };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (*words[i] >= 0 && !total[*words[i]])
            distrust(interpreter, words[i]);
    if (interpreter->cycles < 0 || interpreter->ref_cycles < 0)
        return;
    double ghz = (double)total[interpreter->cycles] / (double)total[interpreter->ref_cycles] *
                 interpreter->recording->ticks_per_ns;
    if (ghz < slowest_ghz || ghz > fastest_ghz) {
        distrust(interpreter, &interpreter->cycles);
        distrust(interpreter, &interpreter->ref_cycles);
    }
}

static enum flops_source flops_source_of(struct interpreter *interpreter,
                                         const struct thread_log *log, bool counters_are_dead)
{
    const struct recording *recording = interpreter->recording;
    uint32_t events = flop_events(recording);

    if (recording->header->flops_mode == FLOPS_BLAS)
        return FLOPS_BY_BLAS;
    list_each (note, recording->notes)
        if (note->code == NOTE_NO_CODE_COUNT)
            return FLOPS_BY_NOTHING;
    /* Only samples find the code to count, and only they can show that a count of 0 is true. */
    if (recording->header->flops_mode == FLOPS_CODE)
        return log->totals->samples || log->totals->reading[READING_CODE_FLOPS] ? FLOPS_BY_CODE
                                                                                : FLOPS_BY_NOTHING;
    if (events && counters_are_dead) {
        interpreter->faults |= FAULT_ZERO_FLOPS;
        interpreter->void_events |= events;
    }
    if (!events || interpreter->void_events & events)
        return FLOPS_BY_NOTHING;
    return log->totals->samples || counted_flops(recording, zero_reading, log->totals->reading) > 0
               ? FLOPS_BY_COUNTERS
               : FLOPS_BY_NOTHING;
}

struct interpreter interpreter_for(const struct recording *recording, const struct thread_log *log,
                                   bool flop_counters_are_dead)
{
    const struct record_thread *totals = log->totals;
    struct interpreter interpreter = {
        .recording = recording,
        .void_events = is_counting(totals) ? totals->void_events : UINT32_MAX,
        .was_brief = totals->reading[READING_CPU_NS] < SURELY_RAN_NS,
        .faults = (totals->bad_readings ? FAULT_BAD_READINGS : 0) |
                  (totals->void_events ? FAULT_VOID : 0),
    };
    interpreter.cycles = word_of(&interpreter, ROLE_CYCLES);
    interpreter.ref_cycles = word_of(&interpreter, ROLE_REF_CYCLES);
    interpreter.instructions = word_of(&interpreter, ROLE_INSTRUCTIONS);
    check_clock(&interpreter, totals->reading);
    interpreter.user_only_cycles =
        interpreter.cycles >= 0 &&
        !recording->events[interpreter.cycles - READING_EVENTS]->counts_kernel;
    interpreter.flops_source = flops_source_of(&interpreter, log, flop_counters_are_dead);
    return interpreter;
}

static double step(const uint64_t *before, const uint64_t *after, int word)
{
    return (double)(after[word] - before[word]);
}

static void interpret_counters(const struct interpreter *interpreter, const uint64_t *before,
                               const uint64_t *after, double wall_s, struct tally *tally)
{
    double cycles = step(before, after, interpreter->cycles);
    if (interpreter->ref_cycles >= 0) {
        double unhalted_s = step(before, after, interpreter->ref_cycles) /
                            interpreter->recording->ticks_per_ns / 1e9;
        tally->clock[CLOCK_BY_REF_CYCLES] = (struct clock_sum){ cycles, unhalted_s, tally->cpu_s };
        tally->unhalted_of_s = wall_s;
    } else if (!interpreter->user_only_cycles) {
        tally->clock[CLOCK_BY_CYCLES] = (struct clock_sum){ cycles, tally->cpu_s, tally->cpu_s };
    } else if (!interpreter->was_brief) {
        tally->clock[CLOCK_BY_CYCLES] =
            (struct clock_sum){ step(before, after, READING_USER_CYCLES),
                                step(before, after, READING_USER_NS) / 1e9, tally->cpu_s };
    }
    if (interpreter->instructions >= 0) {
        tally->instructions = step(before, after, interpreter->instructions);
        tally->instruction_cycles = cycles;
    }
}

struct tally interpret(const struct interpreter *interpreter, const uint64_t *before,
                       const uint64_t *after, double wall_s)
{
    before = before ? before : zero_reading;
    struct tally tally = { .cpu_s = step(before, after, READING_CPU_NS) / 1e9,
                           .flops_source = (unsigned short)interpreter->flops_source };
    double probed_s = step(before, after, READING_PROBED_NS) / 1e9;
    tally.clock[CLOCK_BY_PROBE] = (struct clock_sum){ step(before, after, READING_PROBE_WORK) *
                                                          interpreter->recording->ticks_per_ns,
                                                      probed_s, probed_s };
    if (interpreter->cycles >= 0)
        interpret_counters(interpreter, before, after, wall_s, &tally);
    if (interpreter->flops_source == FLOPS_BY_COUNTERS)
        tally.flops = counted_flops(interpreter->recording, before, after);
    else if (interpreter->flops_source == FLOPS_BY_CODE)
        tally.flops = step(before, after, READING_CODE_FLOPS);
    return tally;
}
