/* What counts as a slow clock. A report and 'tacho check' both judge by these. */
#ifndef TACHO_FINDINGS_THRESHOLDS_H
#define TACHO_FINDINGS_THRESHOLDS_H

#include "read/cpu_identity.h"
#include "timeline/tally.h"

/* What lowers the clock of a healthy core by design, from the least to the most. */
enum clock_load { LOAD_NARROW, LOAD_256_BITS, LOAD_512_BITS, LOAD_EFFICIENCY_CORE, CLOCK_LOADS };

enum clock_load clock_load_of_vectors(unsigned bits, const struct cpu_identity *cpu);

/* The heaviest load that any of the work had. Work is judged by this one. */
enum clock_load clock_load_at_times(const struct tally *work, const struct cpu_identity *cpu);

/* The heaviest load that the work had nearly throughout. Other work is held against this one. */
enum clock_load clock_load_throughout(const struct tally *work, const struct cpu_identity *cpu);

/* The clock to expect under one load, where a healthy core has `ghz` under another. */
double clock_expected(enum clock_load load, double ghz, enum clock_load other_load);

/* These are false if a figure is NAN. */
bool clock_is_low(double ghz, double nominal_ghz, enum clock_load load);
bool clock_is_behind(double ghz, double peers_ghz, const struct cpu_identity *cpu);
bool clock_has_sagged(double ghz, double earlier_ghz, const struct cpu_identity *cpu);
bool duty_is_low(double duty);

/* What to do about a low clock, and about a low duty, in whole sentences. */
extern const char low_clock_advice[];
const char *low_duty_advice(const struct cpu_identity *cpu);

#endif
