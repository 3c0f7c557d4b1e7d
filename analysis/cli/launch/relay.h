/* Passes on to the command the signals that reached us and not it. See supervisor.h. */
#ifndef TACHO_CLI_LAUNCH_RELAY_H
#define TACHO_CLI_LAUNCH_RELAY_H

#include "cli/launch/signal_helper.h"

enum { INSIDE, OUTSIDE, HELPER_COUNT };

struct noted_signal {
    siginfo_t info;
    double time_s; /* the same for all that one step noted; infinite until that step has them all */
    bool reached[HELPER_COUNT];
    bool is_repeat; /* it counts as one with another */
};

typedef LIST(struct noted_signal) noted_signals; /* oldest first */

struct relay {
    pid_t command;
    int pending; /* a descriptor that is readable while we have a signal, or -1 */
    struct signal_helper helpers[HELPER_COUNT];
    noted_signals held;                 /* ours */
    noted_signals copies[HELPER_COUNT]; /* the helpers', which match none of ours yet */
    bool was_told_to_end;
};

/* The caller starts the helpers. Every signal must be blocked, until relay_end. */
struct relay relay_begin(pid_t command);

/* Waits for a signal, for at most `timeout_s`, and passes on those that are due. */
void relay_step(struct relay *relay, double timeout_s);

/* Whether it holds a SIGCONT that the command may be yet to get. */
bool relay_may_continue_command(const struct relay *relay);

/* Ends the helpers, and discards the signals that came too late for the command. Adds to
 * `expected` those that are being sent to each process and have not reached us yet. */
void relay_end(struct relay *relay, sigset_t *expected);

#endif
