/* Every kind of finding, with its code and its level. docs/findings.md describes each, and a test
 * holds the two together. A code that comes at two levels has two entries. */
#ifndef TACHO_FINDINGS_CODES_H
#define TACHO_FINDINGS_CODES_H

#include "model/finding.h"

#include <stdbool.h>

#define FINDING_KINDS(X)                                     \
    /* Verdicts on the clock */                              \
    X(LOW_CLOCK, "low-clock", VERDICT)                       \
    X(DUTY_CYCLE, "duty-cycle", VERDICT)                     \
    X(SLOW_HOST, "slow-host", VERDICT)                       \
    X(SLOW_THREAD, "slow-thread", VERDICT)                   \
    X(CLOCK_SAG, "clock-sag", VERDICT)                       \
    /* Verdicts on lost time */                              \
    X(FEW_CPUS, "few-cpus", VERDICT)                         \
    X(PINNED, "few-cpus", NOTE)                              \
    X(RUN_QUEUE_WAIT, "run-queue-wait", VERDICT)             \
    X(CGROUP_THROTTLED, "cgroup-throttled", VERDICT)         \
    X(STEAL, "steal", VERDICT)                               \
    X(SHARED_CORE, "shared-core", VERDICT)                   \
    X(MIGRATING, "migrating", VERDICT)                       \
    X(IMBALANCE, "imbalance", VERDICT)                       \
    X(MOSTLY_SPINNING, "mostly-spinning", VERDICT)           \
    X(MOSTLY_SERIAL, "mostly-serial", VERDICT)               \
    /* Records */                                            \
    X(INCOMPLETE, "incomplete", WARNING)                     \
    X(DAMAGED_RECORD, "damaged-record", WARNING)             \
    X(MIXED_RUNS, "mixed-runs", WARNING)                     \
    X(FAILED_REPEAT, "failed-repeat", WARNING)               \
    X(MISSING_RANKS, "missing-ranks", WARNING)               \
    X(CLOCK_SKEW, "clock-skew", NOTE)                        \
    X(LIMIT_REACHED, "limit-reached", WARNING)               \
    X(UNRECORDED_THREADS, "unrecorded-threads", WARNING)     \
    X(UNRECORDED_PROCESSES, "unrecorded-processes", WARNING) \
    X(TOO_SHORT, "too-short", NOTE)                          \
    X(OWN_TIME, "own-time", WARNING)                         \
    X(BAD_SETTING, "bad-setting", WARNING)                   \
    /* Counters and samples */                               \
    X(NO_PMU, "no-pmu", NOTE)                                \
    X(NO_PAPI, "no-papi", NOTE)                              \
    X(NO_COUNTERS, "no-counters", WARNING)                   \
    X(EVENT_MISSING, "event-missing", WARNING)               \
    X(COUNTER_FAULT, "counter-fault", WARNING)               \
    X(USER_CYCLES, "user-cycles", NOTE)                      \
    X(NO_SAMPLES, "no-samples", NOTE)                        \
    X(NO_DECODER, "no-decoder", WARNING)                     \
    X(NO_CLOCK, "no-clock", NOTE)                            \
    X(NO_MPI_TIME, "no-mpi-time", NOTE)                      \
    /* FLOPs */                                              \
    X(NO_FLOPS, "no-flops", NOTE)                            \
    X(NO_FLOP_EVENT, "no-flop-event", NOTE)                  \
    X(NO_CODE_COUNT, "no-code-count", WARNING)               \
    X(NO_FUNCTION_COUNTS, "no-function-counts", NOTE)        \
    X(FLOPS_LOWER_BOUND, "flops-lower-bound", WARNING)       \
    X(FLOPS_ESTIMATE, "flops-estimate", WARNING)             \
    X(FLOPS_UPPER_BOUND, "flops-upper-bound", WARNING)       \
    X(MASKED_FLOPS, "flops-upper-bound", NOTE)               \
    X(COUNTING_SLOWDOWN, "counting-slowdown", WARNING)       \
    X(ABOVE_PEAK, "above-peak", WARNING)                     \
    X(UNSUITED_ROOFS, "unsuited-roofs", WARNING)             \
    /* Symbols and regions */                                \
    X(SYMBOL_NOT_FOUND, "symbol-not-found", WARNING)         \
    X(SYMBOL_REFUSED, "symbol-refused", WARNING)             \
    X(SYMBOL_NEVER_CALLED, "symbol-never-called", WARNING)   \
    X(SYMBOL_ALIAS, "symbol-alias", NOTE)                    \
    X(SYMBOL_SPLIT, "symbol-split", NOTE)                    \
    X(BINARY_CHANGED, "binary-changed", WARNING)             \
    X(BINARY_MISSING, "binary-missing", WARNING)             \
    X(NAMES_NOT_SAVED, "names-not-saved", WARNING)           \
    X(SHORT_REGION, "short-region", NOTE)                    \
    X(ABANDONED_CALLS, "abandoned-calls", NOTE)              \
    X(WINDOW_REGIONS, "window-regions", NOTE)                \
    /* tacho check */                                        \
    X(LOW_RATE, "low-rate", VERDICT)                         \
    X(RATE_SAG, "rate-sag", VERDICT)                         \
    X(OVERHEATING, "overheating", WARNING)                   \
    X(POWER_LIMIT, "power-limit", WARNING)                   \
    X(GOVERNOR, "governor", WARNING)                         \
    X(NOT_JUDGED, "not-judged", WARNING)                     \
    X(FLOPS_MISMATCH, "flops-mismatch", WARNING)             \
    X(TIMERS_INTERRUPT, "timers-interrupt", WARNING)         \
    X(PAPI_VERSION, "papi-version", NOTE)                    \
    X(NO_NOMINAL, "no-nominal", NOTE)                        \
    X(NO_ROOF, "no-roof", NOTE)                              \
    X(ROUGH_ROOFS, "rough-roofs", NOTE)                      \
    /* tacho compare */                                      \
    X(SLOW_MEMORY, "slow-memory", VERDICT)                   \
    X(LEFT_OUT, "left-out", WARNING)                         \
    X(NO_BANDWIDTH, "no-bandwidth", NOTE)                    \
    X(DIFFERENT_SOURCES, "different-sources", WARNING)       \
    X(DIFFERENT_CLOCK_SOURCES, "different-sources", NOTE)    \
    X(DIFFERENT_ENDINGS, "different-endings", WARNING)       \
    X(DIFFERENT_COMMANDS, "different-commands", NOTE)        \
    X(DIFFERENT_CPUS, "different-cpus", NOTE)                \
    X(DIFFERENT_WORK, "different-work", NOTE)

#define FINDING_ENUMERATOR(name, code, level) FINDING_##name,
enum finding_kind { FINDING_KINDS(FINDING_ENUMERATOR) FINDING_KIND_COUNT };

/* Findings with no message, by kind. */
extern const struct finding finding_kinds[FINDING_KIND_COUNT];

/* The same message is added only once. */
void findings_add(finding_list *findings, enum finding_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool finding_is(const struct finding *finding, enum finding_kind kind);
bool findings_have(finding_list findings, enum finding_kind kind);

#endif
