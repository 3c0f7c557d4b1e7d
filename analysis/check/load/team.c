#include "check/load/team.h"

#include "util/clock.h"
#include "util/numbers.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>

/* Between two looks at the clock, a thread goes over a slice of large arrays, or many times over
 * small ones. */
enum { SLICE_BYTES = 512 * 1024, REPEATED_BYTES = 4 * 1024 * 1024 };

static const double warm_up_share = 0.2;

struct member {
    struct team *team;
    pthread_t thread;
    double *arrays;
    size_t offset; /* of its next slice */
    double work, cpu_s;
};

struct team {
    LIST(struct member) members;
    size_t array_bytes;
    pthread_mutex_t hiring;  /* held until the number of threads is known */
    pthread_barrier_t fence; /* the members and their caller meet before and after each round */
    bool is_over;
    struct team_loop loop;
    double start_s, end_s;
};

/* Returns the FLOPs or the bytes. */
static double take_step(struct member *member)
{
    const struct team *team = member->team;
    if (team->loop.arithmetic)
        return team->loop.arithmetic();

    size_t length = team->array_bytes / sizeof(double), left = team->array_bytes - member->offset;
    size_t bytes = left < SLICE_BYTES ? left : SLICE_BYTES;
    size_t passes = bytes == team->array_bytes ? REPEATED_BYTES / bytes : 1;
    double *a = member->arrays + member->offset / sizeof(double);
    team->loop.stream(a, a + length, a + 2 * length, bytes, passes);
    member->offset = (member->offset + bytes) % team->array_bytes;
    return (double)(STREAM_ARRAYS * bytes * passes);
}

static double work_until(struct member *member, double end_s)
{
    double work = 0;
    do
        work += take_step(member);
    while (clock_seconds(CLOCK_MONOTONIC) < end_s);
    return work;
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct team *team = member->team;

    pthread_mutex_lock(&team->hiring);
    pthread_mutex_unlock(&team->hiring);
    /* Some CPUs move zeros faster than other data. */
    for (size_t i = 0; i < STREAM_ARRAYS * team->array_bytes / sizeof(double); i++)
        member->arrays[i] = M_PI;
    for (;;) {
        pthread_barrier_wait(&team->fence);
        pthread_barrier_wait(&team->fence);
        if (team->is_over)
            return NULL;
        work_until(member, team->start_s);
        double before_s = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        member->work = work_until(member, team->end_s);
        member->cpu_s = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - before_s;
    }
}

static int add_member(struct team *team, uint32_t cpu)
{
    size_t bytes = STREAM_ARRAYS * team->array_bytes;
    void *arrays = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arrays == MAP_FAILED)
        return errno;
    madvise(arrays, bytes, MADV_HUGEPAGE); /* It only fills faster with these. */

    struct member *member = list_add(&team->members);
    *member = (struct member){ .team = team, .arrays = arrays };
    int error = start_pinned_thread(&member->thread, cpu, serve, member);
    if (error) {
        munmap(arrays, bytes);
        team->members.count--;
    }
    return error;
}

struct team *team_start(core_places cores, double array_bytes)
{
    struct team *team = allocate(1, sizeof *team);
    int error = 0;

    team->array_bytes = STREAM_ALIGNMENT * (size_t)fmax(1, array_bytes / STREAM_ALIGNMENT);
    list_reserve(&team->members, cores.count);
    pthread_mutex_init(&team->hiring, NULL);
    pthread_mutex_lock(&team->hiring);
    for (size_t i = 0; i < cores.count && !error; i++)
        error = add_member(team, cores.at[i].cpu);
    pthread_barrier_init(&team->fence, NULL, (unsigned)team->members.count + 1);
    pthread_mutex_unlock(&team->hiring);
    pthread_barrier_wait(&team->fence);
    if (!error)
        return team;
    team_stop(team);
    errno = error;
    return NULL;
}

struct round_result team_run_round(struct team *team, struct team_loop loop, double seconds)
{
    double now_s = clock_seconds(CLOCK_MONOTONIC);
    struct round_result result = { 0, 0 };

    team->loop = loop;
    team->start_s = now_s + warm_up_share * seconds;
    team->end_s = now_s + seconds;
    pthread_barrier_wait(&team->fence);
    pthread_barrier_wait(&team->fence);
    list_each (member, team->members) {
        result.rate += ratio(member->work, member->cpu_s) / 1e9;
        result.on_cpu +=
            fmin(1, member->cpu_s / (team->end_s - team->start_s)) / (double)team->members.count;
    }
    return result;
}

void team_stop(struct team *team)
{
    team->is_over = true;
    pthread_barrier_wait(&team->fence);
    list_each (member, team->members) {
        pthread_join(member->thread, NULL);
        munmap(member->arrays, STREAM_ARRAYS * team->array_bytes);
    }
    pthread_barrier_destroy(&team->fence);
    pthread_mutex_destroy(&team->hiring);
    free(team->members.at);
    free(team);
}
