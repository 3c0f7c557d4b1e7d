/* Writes the records of a job with one slow host, and prints that host's name.
 *
 *   write-job DIRECTORY HOSTS
 *
 * Each host has a rank of 64 threads with 100 samples each: a set-up, a solve and a check. */
#include "synthetic.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 64 };

static double about(double value)
{
    return value * (0.98 + 0.04 * drand48());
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
    for (uint32_t cpu = 0; cpu < THREADS; cpu++) {
        double ghz = about(is_slow ? 1.7 : 2.8);
        synthetic_thread(&record, "solver", cpu, 0.001 * cpu);
        synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = ghz });
        synthetic_work(&record,
                       (struct synthetic_work){
                           .seconds = 8, .ghz = ghz, .gflops = 24 * ghz, .code = CODE_VECTOR });
        synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = ghz });
    }
    synthetic_save(&record, directory);
    if (is_slow)
        puts(host);
}

int main(int argc, char **argv)
{
    int hosts = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (hosts < 1)
        errx(2, "usage: write-job DIRECTORY HOSTS");
    srand48(hosts);
    for (int rank = 0, slow = (int)(drand48() * hosts); rank < hosts; rank++)
        write_host(argv[1], rank, rank == slow);
    return 0;
}
