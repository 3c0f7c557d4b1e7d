/* sleeps MODE: each mode loses time in its own way. It prints JSON: the seconds that each function
 * lost, by its own clock. A mode that ends asleep prints a line as it falls asleep. */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART static __attribute__((noinline))

enum { PAGE = 4096, NAP_US = 100000 };

static double field[1024];
static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_barrier_t meeting;
static _Atomic bool is_done;
static _Atomic long lost_us;
static int ends[2], other_ends[2];

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double off_cpu_s(void)
{
    return seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void say(const char *name, double value)
{
    static bool has_begun;
    printf("%s\"%s\": %.6f", has_begun ? ", " : "{", name, value);
    has_begun = true;
}

#define TIMED(function)                        \
    do {                                       \
        double start_s = off_cpu_s();          \
        function();                            \
        say(#function, off_cpu_s() - start_s); \
    } while (0)

APART void compute(double seconds)
{
    for (double end_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        for (int sweep = 0; sweep < 1000; sweep++)
            for (int i = 0; i < 1024; i++)
                field[i] = 0.5 * field[i] + 1;
}

static pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    require(!pthread_create(&thread, NULL, body, argument));
    return thread;
}

APART void ask_helper(void)
{
    char line[8];
    FILE *helper = popen("sleep 0.2; echo 1", "r");      /* NOLINT(cert-env33-c) */
    require(helper && fgets(line, sizeof line, helper)); /* the line of ask_helper */
    pclose(helper);
}

APART void run_helper(void)
{
    require(!system("sleep 0.1")); /* NOLINT(cert-env33-c) */
}

APART void nap(void)
{
    usleep(NAP_US);
}

APART void poll_nothing(void)
{
    poll(NULL, 0, NAP_US / 1000);
}

APART void read_socket(void)
{
    char byte;
    require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 0, NAP_US },
               sizeof(struct timeval));
    require(read(ends[0], &byte, 1) < 0);
}

APART void wait_on_futex(void)
{
    int word = 0;
    syscall(SYS_futex, &word, FUTEX_WAIT, 0, &(struct timespec){ 0, NAP_US * 1000L });
}

APART void wait_on_condition(void)
{
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec += NAP_US * 1000L) / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(locks);
    pthread_cond_timedwait(&condition, locks, &until);
    pthread_mutex_unlock(locks);
}

APART void print_to_slow_reader(void)
{
    FILE *reader = popen("sleep 0.1; cat >/dev/null", "w"); /* NOLINT(cert-env33-c) */
    for (int i = 0; i < 30000; i++)
        fprintf(reader, "%d\n", i);
    pclose(reader);
}

static void calls(void)
{
    TIMED(ask_helper);
    TIMED(run_helper);
    TIMED(nap);
    TIMED(poll_nothing);
    TIMED(read_socket);
    TIMED(wait_on_futex);
    TIMED(wait_on_condition);
    TIMED(print_to_slow_reader);
}

APART void update_shared(void)
{
    double start_s = off_cpu_s();
    pthread_mutex_lock(locks);
    lost_us += (long)(1e6 * (off_cpu_s() - start_s));
    compute(0.005);
    pthread_mutex_unlock(locks);
}

static void *take_turns(void *unused)
{
    for (int i = 0; i < 60; i++) {
        update_shared();
        usleep(100);
    }
    return unused;
}

static void lock(void)
{
    pthread_t other = start(take_turns, NULL);
    take_turns(NULL);
    pthread_join(other, NULL);
    say("update_shared", (double)lost_us / 1e6);
}

APART void doze(void)
{
    nanosleep(&(struct timespec){ 0, 1000 }, NULL);
}

APART void log_line(void)
{
    require(write(ends[1], "x", 1) == 1);
}

/* Each sleep is far too short to be timed by itself, and comes among calls that never sleep. */
static void short_sleeps(void)
{
    double start_s = off_cpu_s();
    ends[1] = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 15000; i++) {
        doze();
        for (int j = 0; j < 4; j++)
            log_line();
    }
    say("doze", off_cpu_s() - start_s);
}

static void tell_loop(int number)
{
    (void)number;
    log_line();
}

static sigjmp_buf way_out;

static void give_up(int number)
{
    siglongjmp(way_out, number);
}

static void set_alarm(void (*handler)(int), int flags)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = NAP_US }, NULL);
}

APART void read_until_handler_writes(void)
{
    char byte;
    set_alarm(tell_loop, SA_RESTART);
    require(read(ends[0], &byte, 1) == 1);
}

APART void read_until_jump(void)
{
    char byte;
    set_alarm(give_up, 0);
    if (!sigsetjmp(way_out, true))
        require(!read(ends[0], &byte, 1));
}

static void interrupted(void)
{
    require(!pipe(ends));
    TIMED(read_until_handler_writes);
    TIMED(read_until_jump);
    compute(0.2);
}

APART void *wait_for_work(void *unused)
{
    sem_t never;
    sem_init(&never, 0, 0);
    sem_wait(&never);
    return unused;
}

APART void *watch_progress(void *unused)
{
    while (!is_done)
        usleep(10000);
    return unused;
}

static void *work(void *unused)
{
    compute(0.4);
    is_done = true;
    return unused;
}

/* One thread works. None of the others' sleep makes the run longer. */
static void idlers(void)
{
    start(wait_for_work, NULL);
    start(work, NULL);
    watch_progress(NULL);
    say("work", 0.4);
}

static void *work_in_rounds(void *unused)
{
    for (int round = 0; round < 200; round++) {
        pthread_barrier_wait(&meeting);
        compute(0.001);
        pthread_barrier_wait(&meeting);
    }
    return unused;
}

APART void fetch_input(void)
{
    usleep(2000);
}

/* The workers have nothing to do while the main thread sleeps. */
static void stall(void)
{
    double lost_s = 0;
    pthread_barrier_init(&meeting, NULL, 3);
    pthread_t workers[] = { start(work_in_rounds, NULL), start(work_in_rounds, NULL) };
    for (int round = 0; round < 200; round++) {
        lost_s -= off_cpu_s();
        fetch_input();
        lost_s += off_cpu_s();
        pthread_barrier_wait(&meeting);
        pthread_barrier_wait(&meeting);
    }
    pthread_join(workers[0], NULL);
    pthread_join(workers[1], NULL);
    say("fetch_input", lost_s);
}

static void say_usage(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    say("system_s", (double)usage.ru_stime.tv_sec + 1e-6 * (double)usage.ru_stime.tv_usec);
    say("page_faults", (double)(usage.ru_minflt + usage.ru_majflt));
}

static char *fresh_memory(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

APART void touch(volatile char *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PAGE)
        memory[at] = 1;
}

/* The two alternate far faster than samples come. */
static void faults(void)
{
    enum { BYTES = 1000 * PAGE };
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 1.2) {
        char *memory = fresh_memory(BYTES);
        touch(memory, BYTES);
        munmap(memory, BYTES);
        compute(0.0004);
    }
    say_usage();
}

static void memory(void)
{
    enum { BYTES = 200000000 };
    compute(0.25);
    char *memory = fresh_memory(BYTES);
    touch(memory, BYTES);
    compute(0.25);
    munmap(memory, BYTES);
    compute(0.5);
    say("peak_bytes", BYTES);
}

APART void write_output(int file, size_t bytes)
{
    require(write(file, field, bytes) == (ssize_t)bytes);
}

/* It writes 8 MB in pieces of 8 bytes, and reads them back through a stream. A child writes more.
 */
static void transfers(void)
{
    int file = open("output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (int i = 0; i < 1000000; i++)
        write_output(file, 8);
    FILE *stream = fopen("output", "r");
    while (fread(field, sizeof field, 1, stream))
        continue;
    if (!fork()) {
        for (int i = 0; i < 1000; i++)
            write_output(file, 4000);
        _exit(0);
    }
    wait(NULL);
    say_usage();
}

APART void sync_output(int file)
{
    write_output(file, sizeof field);
    fsync(file);
}

static void syncs(void)
{
    int file = open("output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    double start_s = off_cpu_s(), end_s = seconds_on(CLOCK_MONOTONIC) + 0.8;
    while (seconds_on(CLOCK_MONOTONIC) < end_s)
        sync_output(file);
    say("sync_output", off_cpu_s() - start_s);
}

static void tell_stuck(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

APART void await_input(void)
{
    char line[8];
    require(!pipe(other_ends));
    FILE *input = fdopen(other_ends[0], "r");
    require(fgets(line, sizeof line, input)); /* the line of await_input */
}

static void linger(void)
{
    compute(0.1);
    tell_stuck();
    await_input();
}

APART void *transfer(void *second)
{
    pthread_mutex_lock(second == locks ? locks + 1 : locks);
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(second); /* the line of transfer */
    return NULL;
}

static void deadlock(void)
{
    pthread_barrier_init(&meeting, NULL, 2);
    start(transfer, locks);
    start(transfer, locks + 1);
    tell_stuck();
    await_input();
}

static void steady(void)
{
    tell_stuck();
    compute(0.5);
    exit(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        { "calls", calls },         { "lock", lock },
        { "short", short_sleeps },  { "interrupted", interrupted },
        { "idlers", idlers },       { "stall", stall },
        { "faults", faults },       { "memory", memory },
        { "transfers", transfers }, { "syncs", syncs },
        { "linger", linger },       { "deadlock", deadlock },
        { "steady", steady },
    };
    for (size_t i = 0; argc == 2 && i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(argv[1], modes[i].name)) {
            modes[i].run();
            return puts("}") < 0;
        }
    return 2;
}
