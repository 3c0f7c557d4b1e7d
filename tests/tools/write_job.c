/* Writes the records of a job with one slow host, and prints that host's name.
 *
 *   write-job DIRECTORY HOSTS
 *
 * Each host has a rank of 64 threads with 100 samples each: a set-up, a solve and a check, under
 * stacks of 16 frames. Or writes a site's small jobs, of which one has a low clock, and prints that
 * job's id.
 *
 *   write-job --site DIRECTORY JOBS
 *
 * Each is in USER/tacho-ID, and has two ranks of one such thread. */
#include "synthetic.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { THREADS = 64, FUNCTIONS = 500 };
enum { SITE_RANKS = 2, SITE_HOSTS = 500, SITE_USERS = 50, FIRST_JOB = 4100000, FIRST_USER = 60000 };

static double about(double value)
{
    return value * (0.98 + 0.04 * drand48());
}

/* A way down a program's call graph, in which each function has a favourite among its callees. */
static void write_callers(char *names, const char *step)
{
    static unsigned short state[3];
    names += sprintf(names, "main;run_steps;%s", step);
    for (unsigned depth = 0, function = 0; depth < 12; depth++) {
        function =
            (7 * function + 1 + (erand48(state) < 0.8 ? 0 : 1 + nrand48(state) % 2)) % FUNCTIONS;
        names += sprintf(names, ";%s_part_%u", step, function);
    }
}

static void add_step(struct synthetic *record, const char *step, struct synthetic_work work)
{
    char callers[512];
    int pieces = (int)(2 * work.seconds);
    work.seconds = 0.5;
    work.callers = callers;
    for (int i = 0; i < pieces; i++) {
        write_callers(callers, step);
        synthetic_work(record, work);
    }
}

static void add_thread(struct synthetic *record, uint32_t cpu, bool is_slow)
{
    double ghz = about(is_slow ? 1.7 : 2.8);
    synthetic_thread(record, "solver", cpu, 0.001 * cpu);
    add_step(record, "set_up", (struct synthetic_work){ .seconds = 1, .ghz = ghz });
    add_step(record, "solve",
             (struct synthetic_work){
                 .seconds = 8, .ghz = ghz, .gflops = 24 * ghz, .code = CODE_VECTOR });
    add_step(record, "check", (struct synthetic_work){ .seconds = 1, .ghz = ghz });
}

static void write_host(const char *directory, int rank, bool is_slow)
{
    char host[32];
    snprintf(host, sizeof host, "node%04d", rank);
    struct synthetic record = synthetic_begin((struct synthetic_process){
        .host = host,
        .pmu = "skx",
        .is_rank = true,
        .rank = rank,
        .nominal_ghz = about(2.5),
        .interval_s = 0.1,
        .start_s = 0.05 * drand48(),
        .flops = FLOPS_COUNTERS,
    });
    synthetic_describe_node(&record, is_slow ? "5.14.0-284.el9.x86_64" : "5.14.0-427.el9.x86_64");
    for (uint32_t cpu = 0; cpu < THREADS; cpu++)
        add_thread(&record, cpu, is_slow);
    synthetic_save(&record, directory);
    if (is_slow)
        puts(host);
}

static void make_directory(const char *path)
{
    if (mkdir(path, 0755) && errno != EEXIST)
        err(EXIT_FAILURE, "%s", path);
}

static void write_small_job(const char *site, int number, bool is_slow)
{
    char host[32], directory[4096];
    int id = FIRST_JOB + number, user = FIRST_USER + number % SITE_USERS;
    snprintf(host, sizeof host, "node%04d", number % SITE_HOSTS);
    snprintf(directory, sizeof directory, "%s/%d", site, user);
    make_directory(directory);
    snprintf(directory, sizeof directory, "%s/%d/tacho-%d", site, user, id);
    make_directory(directory);

    for (uint32_t rank = 0; rank < SITE_RANKS; rank++) {
        struct synthetic record = synthetic_begin((struct synthetic_process){
            .host = host,
            .pmu = "skx",
            .pid = 100 + rank,
            .is_rank = true,
            .rank = (int)rank,
            .interval_s = 0.1,
            .start_s = 60.0 * number,
            .flops = FLOPS_COUNTERS,
        });
        struct record_header *header = record.header;
        snprintf(header->batch_job, sizeof header->batch_job, "%d", id);
        snprintf(header->run, sizeof header->run, "%d.0", id);
        header->user = (uint32_t)user;
        header->has_user = header->has_exit_status = true;
        header->max_rss_kb = 200 << 10;
        header->runtimes = RUNTIMES_SOUGHT | RUNTIME_MPI;
        header->cpus = (struct cpu_allowance){ .mask = { 1U << rank },
                                               .allowed = 1,
                                               .online = 64,
                                               .allocated = SITE_RANKS,
                                               .allocated_by = "SLURM_CPUS_ON_NODE" };
        add_thread(&record, rank, is_slow);
        synthetic_save(&record, directory);
    }
    if (is_slow)
        printf("%d\n", id);
}

int main(int argc, char **argv)
{
    bool is_site = argc == 4 && !strcmp(argv[1], "--site");
    int count = argc == 3 + is_site ? (int)strtol(argv[argc - 1], NULL, 10) : 0;
    if (count < 1)
        errx(2, "usage: write-job DIRECTORY HOSTS, or write-job --site DIRECTORY JOBS");
    srand48(count);
    for (int i = 0, slow = (int)(drand48() * count); i < count; i++)
        (is_site ? write_small_job : write_host)(argv[argc - 2], i, i == slow);
    return 0;
}
