/* Writes the records of a run that never was, so that its page has known figures.
 *
 *   write-run DIRECTORY NAME
 *
 * The names are in the table at the end. */
#include "synthetic.h"
#include "util/list.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

enum { SOLVES = 10, RANKS = 40, RANKS_A_HOST = 20, OVERWORKED_RANK = 27 };
enum { HOSTS = 25, SLOW_HOSTS = 4 };

static struct synthetic begin(struct synthetic_process process)
{
    process.flops = FLOPS_COUNTERS;
    process.pmu = "skx";
    struct synthetic record = synthetic_begin(process);
    synthetic_describe_node(&record, "6.1.0-28-amd64");
    return record;
}

static struct synthetic_work solving(double seconds, double ghz, double flops_a_cycle)
{
    return (struct synthetic_work){
        .seconds = seconds, .ghz = ghz, .gflops = flops_a_cycle * ghz, .code = CODE_VECTOR
    };
}

/* On each of two threads, solve N takes 0.3 N s at 10 + N FLOPs a cycle, after 0.5 s of set-up. */
static void write_solves_at(const char *directory, double ghz)
{
    struct synthetic record = begin((struct synthetic_process){ 0 });
    for (uint32_t cpu = 0; cpu < 2; cpu++) {
        synthetic_thread(&record, "solver", cpu, 0);
        for (int solve = 1; solve <= SOLVES; solve++) {
            synthetic_work(&record, (struct synthetic_work){ .seconds = 0.5, .ghz = ghz });
            synthetic_work(&record, solving(0.3 * solve, ghz, 10 + solve));
        }
    }
    synthetic_save(&record, directory);
}

static void write_solves(const char *directory)
{
    write_solves_at(directory, 2.5);
}

static void write_slower_solves(const char *directory)
{
    write_solves_at(directory, 2.0);
}

static void work_under(struct synthetic *record, const char *callers, struct synthetic_work work)
{
    work.callers = callers;
    synthetic_work(record, work);
}

/* Of 8 s beside the output, 4 are at 40 GFLOPS, 2 at 10, and 2 under a long chain of calls. */
static void write_callers_with(const char *directory, double output_s)
{
    struct synthetic record = begin((struct synthetic_process){ 0 });
    synthetic_thread(&record, "solver", 0, 0);
    work_under(&record, "main;step;forces", solving(4, 2.5, 16));
    work_under(&record, "main;step;neighbours", solving(2, 2.5, 4));
    work_under(&record, "main;<b>output</b>", (struct synthetic_work){ output_s, .ghz = 2.5 });
    synthetic_thread(&record, "helper", 1, 0);
    work_under(&record, "serve;a;b;c;d;e;f;g;h;forces", solving(2, 2.5, 16));
    synthetic_save(&record, directory);
}

static void write_callers(const char *directory)
{
    write_callers_with(directory, 2);
}

static void write_more_output(const char *directory)
{
    write_callers_with(directory, 6);
}

static void write_killed(const char *directory)
{
    struct synthetic record = begin((struct synthetic_process){ .was_killed = true });
    synthetic_thread(&record, "solver", 0, 0);
    synthetic_work(&record, solving(5, 0.8, 10));
    synthetic_save(&record, directory);
}

/* One rank works for 0.9 s of each second, and the others for 0.5 s. They wait for the rest. */
static void write_ranks(const char *directory)
{
    for (int rank = 0; rank < RANKS; rank++) {
        double working_s = rank == OVERWORKED_RANK ? 0.9 : 0.5;
        struct synthetic record =
            begin((struct synthetic_process){ .host = rank < RANKS_A_HOST ? "left" : "right",
                                              .pid = 100 + (uint32_t)rank,
                                              .is_rank = true,
                                              .rank = rank });
        record.header->runtimes = RUNTIMES_SOUGHT | RUNTIME_MPI;
        synthetic_thread(&record, "solver", (uint32_t)rank % RANKS_A_HOST, 0);
        for (int second = 0; second < 5; second++) {
            synthetic_work(&record, solving(working_s, 2.5, 10));
            synthetic_work(&record, (struct synthetic_work){ .seconds = 1 - working_s,
                                                             .ghz = 2.5,
                                                             .sample_flags = SAMPLE_IN_MPI });
        }
        synthetic_save(&record, directory);
    }
}

static void write_slow_hosts(const char *directory)
{
    for (int rank = 0; rank < HOSTS; rank++) {
        char host[16];
        snprintf(host, sizeof host, "n%d", rank);
        struct synthetic record =
            begin((struct synthetic_process){ .host = host, .is_rank = true, .rank = rank });
        synthetic_thread(&record, "solver", 0, 0);
        synthetic_work(&record, solving(2, rank < SLOW_HOSTS ? 1.9 : 2.5, 10));
        synthetic_save(&record, directory);
    }
}

/* Each rank computes, waits in MPI and spins, in three libraries. No FLOPs are counted by code. */
static void write_waits(const char *directory)
{
    for (int rank = 0; rank < 2; rank++) {
        struct synthetic record = begin((struct synthetic_process){
            .pid = 100 + (uint32_t)rank, .is_rank = true, .rank = rank });
        record.header->runtimes = RUNTIMES_SOUGHT | RUNTIME_MPI;
        synthetic_library(&record, "/absent/libsolve.so", CODE_VECTOR);
        synthetic_library(&record, "/absent/libmpi.so", CODE_OTHER);
        synthetic_library(&record, "/absent/libspin.so", CODE_SPIN);
        synthetic_thread(&record, "solver", (uint32_t)rank, 0);
        synthetic_work(&record, solving(3, 2.5, 10));
        synthetic_work(&record, (struct synthetic_work){
                                    .seconds = 2, .ghz = 2.5, .sample_flags = SAMPLE_IN_MPI });
        synthetic_work(&record,
                       (struct synthetic_work){ .seconds = 1, .ghz = 2.5, .code = CODE_SPIN });
        synthetic_save(&record, directory);
    }
}

/* The program, its arguments, its thread, its library and its host all read from right to left. */
static void write_arabic(const char *directory)
{
    static const char command[] = "./محاكاة\0"
                                  "100\0"
                                  "ملف أول\0"
                                  "שני\0"
                                  "--size=4";
    struct synthetic record = begin((struct synthetic_process){ .host = "عقدة" });
    memcpy(record.header->command, command, sizeof command);
    record.header->command_bytes = sizeof command;
    synthetic_library(&record, "/absent/مكتبة", CODE_VECTOR);
    synthetic_thread(&record, "خيط", 0, 0);
    synthetic_work(&record, solving(5, 2.5, 10));
    synthetic_save(&record, directory);
}

/* No tick interrupts 0.1 s of its CPU time. */
static void write_stalled(const char *directory)
{
    struct synthetic record = begin((struct synthetic_process){ 0 });
    struct synthetic_work stall = { .seconds = 0.1, .ghz = 2.5, .is_unsampled = true };
    synthetic_thread(&record, "solver", 0, 0);
    synthetic_work(&record, stall);
    synthetic_work(&record, solving(1, 2.5, 10));
    synthetic_save(&record, directory);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(const char *directory);
    } runs[] = {
        { "solves", write_solves },           { "slower-solves", write_slower_solves },
        { "killed", write_killed },           { "ranks", write_ranks },
        { "slow-hosts", write_slow_hosts },   { "waits", write_waits },
        { "arabic", write_arabic },           { "callers", write_callers },
        { "more-output", write_more_output }, { "stalled", write_stalled },
    };
    for (size_t i = 0; argc == 3 && i < COUNT_OF(runs); i++)
        if (!strcmp(argv[2], runs[i].name)) {
            runs[i].write(argv[1]);
            return 0;
        }
    errx(2, "usage: write-run DIRECTORY NAME");
}
