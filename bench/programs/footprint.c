/* Prints its own memory use in bytes.
 *
 *   footprint process    resident, after enough work to be sampled
 *   footprint live       resident growth per thread, with every thread sampled and still alive
 *   footprint finished   anonymous growth per joined thread; record pages belong to the file
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LIVE_THREADS = 48, WARM_UP_THREADS = 200, FINISHED_THREADS = 4000, WORK_NS = 25000000 };

static pthread_barrier_t all_worked, measured;

static double memory_bytes(const char *field)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0) {
            fclose(file);
            return 1024 * strtod(line + strlen(field), NULL);
        }
    exit(1);
}

static void work(void)
{
    struct timespec used;
    do {
        for (volatile int i = 0; i < 100000; i++)
            ;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec == 0 && used.tv_nsec < WORK_NS);
}

static void *work_and_stay(void *argument)
{
    work();
    pthread_barrier_wait(&all_worked);
    pthread_barrier_wait(&measured);
    return argument;
}

static void *leave(void *argument)
{
    return argument;
}

static double per_live_thread(void)
{
    pthread_t threads[LIVE_THREADS];
    double before = memory_bytes("Rss:");

    pthread_barrier_init(&all_worked, NULL, LIVE_THREADS + 1);
    pthread_barrier_init(&measured, NULL, LIVE_THREADS + 1);
    for (int i = 0; i < LIVE_THREADS; i++)
        if (pthread_create(&threads[i], NULL, work_and_stay, NULL))
            exit(1);
    pthread_barrier_wait(&all_worked);
    double growth = memory_bytes("Rss:") - before;
    pthread_barrier_wait(&measured);
    for (int i = 0; i < LIVE_THREADS; i++)
        pthread_join(threads[i], NULL);
    return growth / LIVE_THREADS;
}

static double anonymous_bytes_after(int threads)
{
    pthread_t thread;
    for (int i = 0; i < threads; i++)
        if (pthread_create(&thread, NULL, leave, NULL) || pthread_join(thread, NULL))
            exit(1);
    return memory_bytes("Anonymous:");
}

static double per_finished_thread(void)
{
    double before = anonymous_bytes_after(WARM_UP_THREADS);
    return (anonymous_bytes_after(FINISHED_THREADS) - before) / FINISHED_THREADS;
}

int main(int argc, char **argv)
{
    const char *mode = argc == 2 ? argv[1] : "";

    work();
    if (strcmp(mode, "process") == 0) {
        printf("%.0f\n", memory_bytes("Rss:"));
    } else if (strcmp(mode, "live") == 0) {
        printf("%.0f\n", per_live_thread());
    } else if (strcmp(mode, "finished") == 0) {
        printf("%.1f\n", per_finished_thread());
    } else {
        fputs("usage: footprint process|live|finished\n", stderr);
        return 2;
    }
    return 0;
}
