#include "cli/launch/relay.h"

#include "cli/launch/job_control.h"
#include "util/clock.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* How long a sender may take to get from one process of the job to the others. */
static const double round_s = 0.5;

/* Ordinary signals this close may count as one: timeout(1) signals its child and then the group. */
static const double burst_s = 0.01;

/* How long a flood of signals may keep us from passing any on. */
static const double flood_s = 0.1;

struct relay relay_begin(pid_t command)
{
    sigset_t all;
    sigfillset(&all);
    return (struct relay){ .command = command, .pending = signalfd(-1, &all, SFD_CLOEXEC) };
}

static bool is_new(const struct noted_signal *noted)
{
    return isinf(noted->time_s);
}

static bool is_stop_signal(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* As in the kernel, a stop signal discards a waiting SIGCONT, and the other way round. */
static void drop_cancelled_by(noted_signals *signals, int number)
{
    size_t kept = 0;
    if (number != SIGCONT && !is_stop_signal(number))
        return;
    list_each (noted, *signals)
        if (number == SIGCONT ? !is_stop_signal(noted->info.si_signo)
                              : noted->info.si_signo != SIGCONT)
            signals->at[kept++] = *noted;
    signals->count = kept;
}

/* Signals from ourselves or from the outside helper are not passed on, and neither is a SIGCHLD
 * about our own children. */
static bool is_ours(const struct relay *relay, const siginfo_t *info)
{
    if (info->si_code > SI_USER)
        return info->si_code != SI_KERNEL;
    pid_t sender = info->si_pid;
    return sender && (sender == getpid() || sender == relay->helpers[OUTSIDE].pid);
}

static bool is_from(const siginfo_t *info, pid_t sender)
{
    return sender && info->si_pid == sender &&
           (info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL);
}

/* Takes every pending signal, and returns whether there was one to hold. */
static bool take_signals(struct relay *relay)
{
    bool took = false;
    sigset_t all;
    sigfillset(&all);
    for (siginfo_t info; sigtimedwait(&all, &info, &(struct timespec){ 0 }) > 0;) {
        if (is_ours(relay, &info))
            continue;
        relay->was_told_to_end |= info.si_signo == SIGINT || info.si_signo == SIGTERM;
        drop_cancelled_by(&relay->held, info.si_signo);
        *list_add(&relay->held) = (struct noted_signal){ .info = info, .time_s = INFINITY };
        took = true;
    }
    return took;
}

/* The senders may differ, as when a script runs /bin/kill for each process. */
static bool are_alike(const siginfo_t *a, const siginfo_t *b)
{
    return a->si_signo == b->si_signo && a->si_code == b->si_code &&
           (a->si_code != SI_QUEUE || a->si_value.sival_int == b->si_value.sival_int);
}

/* Real-time signals are queued. Others merge while pending, so one step counts a helper's as one.
 */
static void note_copy(noted_signals *copies, const siginfo_t *info)
{
    if (info->si_signo < SIGRTMIN)
        list_each (copy, *copies)
            if (is_new(copy) && are_alike(&copy->info, info))
                return;
    *list_add(copies) = (struct noted_signal){ .info = *info, .time_s = INFINITY };
}

static void ask_helpers(struct relay *relay)
{
    for (int helper = 0; helper < HELPER_COUNT; helper++) {
        signal_list signals = signal_helper_ask(&relay->helpers[helper]);
        list_each (info, signals)
            if (!is_ours(relay, info))
                note_copy(&relay->copies[helper], info);
        free(signals.at);
    }
}

/* The oldest signal that the copy may account for, by choice from the same sender, or NULL. */
static struct noted_signal *find_original(struct relay *relay, int helper, const siginfo_t *copy)
{
    struct noted_signal *other = NULL;
    list_each (held, relay->held) {
        if (held->reached[helper] || !are_alike(&held->info, copy))
            continue;
        if (held->info.si_pid == copy->si_pid)
            return held;
        if (!other)
            other = held;
    }
    return other;
}

static void mark_repeats(struct relay *relay, int helper, const struct noted_signal *original)
{
    list_each (held, relay->held)
        if (!held->reached[helper] && are_alike(&held->info, &original->info) &&
            held->info.si_pid == original->info.si_pid &&
            fabs(held->time_s - original->time_s) <= burst_s)
            held->reached[helper] = held->is_repeat = true;
}

/* Pairs a helper's copies with our signals, and forgets those that have waited too long. */
static void match_copies(struct relay *relay, int helper, double now_s)
{
    noted_signals *copies = &relay->copies[helper];
    size_t kept = 0;
    list_each (copy, *copies) {
        struct noted_signal *original = find_original(relay, helper, &copy->info);
        if (original) {
            original->reached[helper] = true;
            if (is_new(copy) && copy->info.si_signo < SIGRTMIN)
                mark_repeats(relay, helper, original);
        } else if (copy->time_s + round_s > now_s) {
            copies->at[kept++] = *copy;
        }
    }
    copies->count = kept;
}

static void stamp_new(noted_signals *signals, double time_s)
{
    list_each (noted, *signals)
        if (is_new(noted))
            noted->time_s = time_s;
}

/* Collects our signals and the helpers', and pairs them. Once nothing has come during a question,
 * each signal to the group is on both sides or on neither. */
static void gather(struct relay *relay, double now_s)
{
    size_t fresh = 0;
    take_signals(relay);
    do
        ask_helpers(relay);
    while (take_signals(relay) && clock_seconds(CLOCK_MONOTONIC) < now_s + flood_s);

    double end_s = clock_seconds(CLOCK_MONOTONIC);
    while (fresh < relay->held.count && !is_new(&relay->held.at[fresh]))
        fresh++;
    stamp_new(&relay->held, end_s);
    for (int helper = 0; helper < HELPER_COUNT; helper++) {
        match_copies(relay, helper, now_s);
        stamp_new(&relay->copies[helper], end_s);
        /* The kernel may have discarded our side of a copy that is left. */
        for (size_t i = fresh; i < relay->held.count; i++)
            drop_cancelled_by(&relay->copies[helper], relay->held.at[i].info.si_signo);
    }
}

enum addressee { TO_US, TO_GROUP, TO_EACH };

static enum addressee addressee_of(const struct relay *relay, const struct noted_signal *held)
{
    const struct signal_helper *inside = &relay->helpers[INSIDE];
    int number = held->info.si_signo;
    if (held->reached[INSIDE] && !held->reached[OUTSIDE])
        return TO_GROUP;
    /* A sender that goes through our session misses a command that has left it. */
    if (held->reached[INSIDE])
        return inside->looks_like_command &&
                       !(job_group_has_split(relay->command) && getsid(relay->command) != getsid(0))
                   ? TO_EACH
                   : TO_US;
    /* Without a helper, only the terminal's signals are known to go to the group. */
    return inside->socket < 0 && held->info.si_code == SI_KERNEL && number != SIGALRM &&
                   !((number == SIGHUP || number == SIGCONT) && getsid(0) == getpid())
               ? TO_GROUP
               : TO_US;
}

static double due_s(const struct relay *relay, const struct noted_signal *held)
{
    const siginfo_t *info = &held->info;
    /* A late SIGCONT to a group that has the terminal could undo a Ctrl-Z that we do not see. */
    bool is_urgent = info->si_code == SI_KERNEL || is_from(info, relay->command) ||
                     (info->si_signo == SIGCONT && addressee_of(relay, held) == TO_GROUP &&
                      job_group_has_split(relay->command));
    return held->time_s + (is_urgent ? burst_s : round_s);
}

static void send_to(pid_t pid, const siginfo_t *info)
{
    if (info->si_code == SI_QUEUE)
        sigqueue(pid, info->si_signo, info->si_value);
    else
        kill(pid, info->si_signo);
}

static void pass_to_parent(const struct relay *relay, const struct noted_signal *held)
{
    pid_t parent = getppid(); /* 0 if it is outside our PID namespace */
    if (parent && relay->helpers[INSIDE].socket >= 0 && !held->reached[INSIDE])
        send_to(parent, &held->info);
}

/* Our parent's signal to the group may have merged with one to us, as timeout(1) sends them. A
 * command that has left the group got neither. */
static void pass_beyond_group(const struct relay *relay, const struct noted_signal *held)
{
    if (job_group_has_split(relay->command))
        killpg(relay->command, held->info.si_signo);
    else if (is_from(&held->info, getppid()) && getpgid(relay->command) != getpgrp())
        send_to(relay->command, &held->info);
}

static void pass_on(const struct relay *relay, const struct noted_signal *held)
{
    enum addressee addressee = addressee_of(relay, held);
    if (is_from(&held->info, relay->command))
        pass_to_parent(relay, held);
    else if (addressee == TO_US)
        send_to(relay->command, &held->info);
    else if (addressee == TO_GROUP && !held->is_repeat)
        pass_beyond_group(relay, held);
}

/* Waits until we or a helper have a signal, or something that we keep is due. Returns false if
 * `timeout_s` passed with nothing to do. */
static bool await_news(const struct relay *relay, double timeout_s)
{
    struct pollfd sources[HELPER_COUNT + 1] = { [HELPER_COUNT] = { relay->pending, POLLIN, 0 } };
    double now_s = clock_seconds(CLOCK_MONOTONIC);
    double until_s = relay->pending < 0 ? now_s + burst_s : INFINITY;
    list_each (held, relay->held)
        until_s = fmin(until_s, due_s(relay, held));
    for (int helper = 0; helper < HELPER_COUNT; helper++) {
        sources[helper] = (struct pollfd){ relay->helpers[helper].socket, POLLIN, 0 };
        if (relay->copies[helper].count)
            until_s = fmin(until_s, relay->copies[helper].at[0].time_s + round_s);
    }
    timeout_s = fmin(timeout_s, fmax(until_s - now_s, 0));
    return poll(sources, COUNT_OF(sources), (int)ceil(timeout_s * 1e3)) || !isinf(until_s);
}

void relay_step(struct relay *relay, double timeout_s)
{
    for (int helper = 0; helper < HELPER_COUNT; helper++)
        signal_helper_reap(&relay->helpers[helper]);
    if (!await_news(relay, timeout_s))
        return;

    /* The time is read first, so that nothing is due before the helpers were asked about it. */
    double now_s = clock_seconds(CLOCK_MONOTONIC);
    size_t kept = 0;
    gather(relay, now_s);
    list_each (held, relay->held)
        if (due_s(relay, held) <= now_s)
            pass_on(relay, held);
        else
            relay->held.at[kept++] = *held;
    relay->held.count = kept;
}

bool relay_may_continue_command(const struct relay *relay)
{
    list_each (held, relay->held)
        if (held->info.si_signo == SIGCONT &&
            (addressee_of(relay, held) != TO_GROUP || getpgid(relay->command) != getpgrp()))
            return true;
    return false;
}

void relay_end(struct relay *relay, sigset_t *expected)
{
    gather(relay, clock_seconds(CLOCK_MONOTONIC));
    list_each (held, relay->held)
        if (is_from(&held->info, relay->command))
            pass_to_parent(relay, held);
    for (int helper = 0; helper < HELPER_COUNT; helper++) {
        list_each (copy, relay->copies[helper])
            sigaddset(expected, copy->info.si_signo);
        signal_helper_end(&relay->helpers[helper]);
        free(relay->copies[helper].at);
    }
    take_signals(relay);
    free(relay->held.at);
    if (relay->pending >= 0)
        close(relay->pending);
}
