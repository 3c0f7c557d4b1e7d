/* What the kernel says about this machine, to any user. */
#ifndef TACHO_CHECK_NODE_NODE_H
#define TACHO_CHECK_NODE_NODE_H

#include <stdbool.h>

enum { NODE_WORD_BYTES = 32 };

/* Words are empty and numbers NAN where there is no cpufreq, as in most VMs. */
struct cpu_policy {
    char governor[NODE_WORD_BYTES], driver[NODE_WORD_BYTES];
    double top_ghz;   /* the most that the core can do */
    double limit_ghz; /* the most that the governor may ask of it */
};

struct node {
    char paranoid_level[NODE_WORD_BYTES]; /* empty if the kernel has no perf events */
    bool is_container;
};

struct cpu_policy node_cpu_policy(unsigned cpu);
struct node node_describe(void);

#endif
