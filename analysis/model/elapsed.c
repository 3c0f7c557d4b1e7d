#include "model/elapsed.h"

#include <math.h>

const struct wait_kind_names wait_kind_names[WAIT_KINDS] = {
    [WAIT_UNKNOWN] = { "unknown", "on something unknown" },
    [WAIT_FILE] = { "file", "on a file" },
    [WAIT_PIPE] = { "pipe", "on a pipe" },
    [WAIT_SOCKET] = { "socket", "on a socket" },
    [WAIT_DEVICE] = { "device", "on a terminal or device" },
    [WAIT_CHILD] = { "child", "until a child ends" },
    [WAIT_LOCK] = { "lock", "on a lock" },
    [WAIT_TIMER] = { "timer", "on a timer" },
    [WAIT_SIGNAL] = { "signal", "until a signal" },
    [WAIT_MPI] = { "mpi", "in MPI" },
    [WAIT_OPENMP] = { "openmp", "in OpenMP" },
    [WAIT_GIL] = { "gil", "on the GIL" },
};

const char *wait_call_name(enum wait_call call)
{
#define WAIT_CALL_NAME(name, kind, traits) #name,
    static const char *const names[] = { WAIT_CALLS(WAIT_CALL_NAME) };
    return call == CALL_unknown ? NULL : call == CALL_page_fault ? "page fault" : names[call];
}

double elapsed_all_s(const struct elapsed *elapsed)
{
    double all_s = 0;
    for (enum time_part part = 0; part < TIME_PARTS; part++)
        all_s += elapsed->part_s[part];
    return all_s;
}

double elapsed_share(const struct elapsed *elapsed, enum time_part part)
{
    return ratio(elapsed->part_s[part], elapsed_all_s(elapsed));
}

double elapsed_share_asleep_on(const struct elapsed *elapsed, enum wait_kind kind)
{
    return elapsed->has_kinds ? ratio(elapsed->asleep_s[kind], elapsed_all_s(elapsed)) : NAN;
}
