/* simpmu: run a command as if the kernel offered a hardware PMU (x86-64, Linux 5.6+).
 *
 *   simpmu --cpu skx --ghz 3.1 --mflops 20000 -- COMMAND...
 *
 * Hardware events given to perf_event_open become real task-clock events, and each
 * read is scaled by the event's rate. It works by ptrace, so PAPI and libpfm are the
 * real ones however they were loaded. It proves event choice, arithmetic and error
 * handling; it says nothing about silicon, rdpmc or overhead.
 *
 *   --cpu       libpfm's name for a PMU, such as snb_ep, hsw_ep, skx, spr or amd64_fam19h_zen3;
 *               or "unknown", for an Intel CPU that libpfm does not know
 *   --ghz       core clock while unhalted
 *   --unhalted  reference cycles per TSC tick of thread CPU time; under 1 is duty-cycle throttling
 *   --mflops    per second of thread CPU time, spread evenly over widths and precisions
 *   --kind      Intel: all FLOPs but a few scalars are of this bit of FP_ARITH's mask,
 *               from 0 for scalar double, through 2 for 128-bit double, to 7 for 512-bit single
 *   --counters  programmable counters, which all the groups of a thread share
 *   --watchdog  the NMI watchdog holds the cycle counter, so a group can open and yet not fit
 *   --hybrid    events count only for this share of each 80 ms, as on one kind of core
 *   --fault     zero-flops: FLOP events read 0
 *               backwards: every 7th read has wrapped
 *               evicted: after 0.3 s, a group stops and reads as end of file until it is enabled
 *               no-merge: AMD's FLOP event takes one counter, not two, and loses counts
 *   --taken     the seconds for which enabling does not bring an evicted group back
 */
#include "events.h"
#include "pmu.h"

#include <getopt.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void tell_libpfm_the_cpu(void)
{
    if (strcmp(pmu.cpu, "unknown") != 0)
        setenv("LIBPFM_FORCE_PMU", pmu.cpu, 1);
    else
        setenv("LIBPFM_DISABLED_PMUS",
               "amd64,ix86arch,snb,ivb,hsw,bdw,skl,skx,clx,icl,icx,spr,emr,gnr,adl", 1);
}

static void start_command(char **command)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 7, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 6, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_ENABLE, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_DISABLE, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_RESET, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
    };
    tell_libpfm_the_cpu();
    raise(SIGSTOP);
    if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
        !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
               &(struct sock_fprog){ sizeof filter / sizeof *filter, filter }))
        execvp(command[0], command);
    perror(command[0]);
    _exit(127);
}

static void handle_stop(pid_t tid, int status)
{
    struct user_regs_struct regs;
    int signal = WSTOPSIG(status), event = status >> 16;

    ptrace(PTRACE_GETREGS, tid, 0, &regs);
    if (event == PTRACE_EVENT_SECCOMP && regs.orig_rax == SYS_ioctl) {
        events_enter_ioctl(tid, &regs);
        ptrace(PTRACE_CONT, tid, 0, 0);
    } else if (event == PTRACE_EVENT_SECCOMP) {
        if (regs.orig_rax == SYS_perf_event_open)
            events_enter_open(tid, &regs);
        ptrace(PTRACE_SYSCALL, tid, 0, 0);
    } else if (signal == (SIGTRAP | 0x80)) {
        if (events_open_pending(tid))
            events_leave_open(tid, &regs);
        else
            events_leave_read(tid, &regs);
        ptrace(PTRACE_CONT, tid, 0, 0);
    } else {
        ptrace(PTRACE_CONT, tid, 0, event ? 0 : signal);
    }
}

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        { "cpu", required_argument, NULL, 'c' },
        { "ghz", required_argument, NULL, 'g' },
        { "unhalted", required_argument, NULL, 'u' },
        { "mflops", required_argument, NULL, 'm' },
        { "counters", required_argument, NULL, 'n' },
        { "fault", required_argument, NULL, 'f' },
        { "kind", required_argument, NULL, 'k' },
        { "watchdog", no_argument, NULL, 'w' },
        { "hybrid", required_argument, NULL, 'h' },
        { "taken", required_argument, NULL, 't' },
        { 0 },
    };
    for (int key; (key = getopt_long(argc, argv, "+", options, NULL)) != -1;)
        switch (key) {
        case 'c':
            pmu.cpu = optarg;
            break;
        case 'g':
            pmu.ghz = atof(optarg);
            break;
        case 'u':
            pmu.unhalted = atof(optarg);
            break;
        case 'm':
            pmu.mflops = atof(optarg);
            break;
        case 'n':
            pmu.counters = atoi(optarg);
            break;
        case 'f':
            pmu.fault = optarg;
            break;
        case 'k':
            pmu.only_kind = atoi(optarg);
            break;
        case 'w':
            pmu.has_watchdog = true;
            break;
        case 'h':
            pmu.hybrid_share = atof(optarg);
            break;
        case 't':
            pmu.taken_s = atof(optarg);
            break;
        default:
            exit(2);
        }
    if (optind == argc) {
        fputs("usage: simpmu [options] -- COMMAND...\n", stderr);
        exit(2);
    }
}

int main(int argc, char **argv)
{
    int status, result = 0;

    parse_options(argc, argv);
    pmu.tsc_ghz = pmu_measure_tsc_ghz();
    pid_t child = fork();
    if (child == 0)
        start_command(argv + optind);
    waitpid(child, &status, WUNTRACED);
    if (ptrace(PTRACE_SEIZE, child, 0,
               PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                   PTRACE_O_EXITKILL)) {
        perror("simpmu: ptrace");
        kill(child, SIGKILL);
        return 2;
    }
    kill(child, SIGCONT);
    for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;)
        if (WIFSTOPPED(status))
            handle_stop(tid, status);
        else if (tid == child)
            result = status;
    if (WIFSIGNALED(result))
        raise(WTERMSIG(result));
    return WEXITSTATUS(result);
}
