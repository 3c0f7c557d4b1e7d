/* Jobs on a node of 16 CPUs, with and without enough of them. */
#include "unit.h"

#include <string.h>

enum { ALL = 0xffff };

struct part {
    struct synthetic_process process;
    uint64_t mask;
    unsigned threads, asked, allocated;
    double waiting;
    bool take_turns, has_widened;
};

static void save(struct part part)
{
    struct synthetic record = synthetic_begin(part.process);
    struct cpu_allowance *cpus = &record.header->cpus;
    *cpus = (struct cpu_allowance){ .mask = { part.mask },
                                    .allowed = (uint32_t)__builtin_popcountll(part.mask),
                                    .online = part.process.was_killed ? 0 : 16,
                                    .asked = part.asked,
                                    .allocated = part.allocated,
                                    .asked_by = "OMP_NUM_THREADS",
                                    .allocated_by = "SLURM_CPUS_ON_NODE" };
    for (uint32_t i = 0; i < part.threads; i++) {
        uint32_t step = part.has_widened ? i : i % cpus->allowed;
        synthetic_thread(&record, "solver", (uint32_t)__builtin_ctzll(part.mask) + step,
                         part.take_turns ? 1.01 * i : 0);
        synthetic_work(&record,
                       (struct synthetic_work){ .seconds = 1, .ghz = 3, .waiting = part.waiting });
    }
    synthetic_save(&record, ".");
}

static struct synthetic_process rank(int number)
{
    return (
        struct synthetic_process){ .pid = 100 + (uint32_t)number, .is_rank = true, .rank = number };
}

/* Of the findings on CPUs and on waiting for them, each written as "LEVEL CODE: MESSAGE". */
static void assert_said(size_t count, const char *text)
{
    struct report report = whole_report();
    char *said = string_format("%s", "");
    size_t seen = 0;
    list_each (finding, report.findings)
        if (strstr("few-cpus run-queue-wait shared-core", finding->code)) {
            string_append(&said, "%s %s: %s\n",
                          finding->level == LEVEL_VERDICT ? "verdict" : "note", finding->code,
                          finding->message);
            seen++;
        }
    assert_contains(said, text);
    if (seen != count)
        fail_msg("not %zu findings: %s", count, said);
    free(said);
    report_free(&report);
}

static void more_threads_than_cpus(void **state)
{
    (void)state;
    save((struct part){ .mask = 0x30, .threads = 4, .waiting = 0.5 });
    assert_said(
        1, "verdict few-cpus: 4 threads had only 2 CPUs (4-5) of node's 16, and waited for 50%");
    save((struct part){ { .was_killed = true }, .mask = 0x30, .threads = 4, .waiting = 0.5 });
    assert_said(1, "verdict few-cpus: 4 threads had only 2 CPUs (4-5) of node,");
}

static void waiting_that_no_binding_caused(void **state)
{
    (void)state;
    save((struct part){ .mask = ALL, .threads = 20, .asked = 20, .waiting = 0.2 });
    assert_said(0, "");
    save((struct part){ .mask = 0x3, .threads = 2, .waiting = 0.5 });
    assert_said(2, "verdict run-queue-wait");
    save((struct part){ .mask = 0x1, .threads = 3, .waiting = 0.5, .take_turns = true });
    assert_said(2, "note few-cpus");
}

static void a_rank_to_a_core_is_fine_and_two_are_not(void **state)
{
    (void)state;
    for (int i = 0; i < 8; i++)
        save((struct part){ rank(i), .mask = 1U << i, .threads = 1, .asked = 1, .allocated = 16 });
    assert_said(0, "");
    for (int i = 0; i < 2; i++)
        save((struct part){ rank(i), .mask = 1, .threads = 1, .allocated = 16, .waiting = 0.5 });
    assert_said(1, "verdict few-cpus: 2 threads had only 1 CPU (0)");
}

static void ranks_on_other_hosts_share_nothing(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct part part = { rank(i), .mask = 1, .threads = 1, .waiting = 0.22 };
        part.process.host = i ? "second" : "first";
        save(part);
    }
    assert_said(0, "");
}

static void threads_that_were_asked_for(void **state)
{
    (void)state;
    save((struct part){ rank(0), .mask = 0x5555, .threads = 1, .asked = 12 });
    assert_said(1, "asks for 12 threads, but solver had only 8 CPUs (0,2,4,6,...)");
    save((struct part){ rank(0), .mask = 0x1, .threads = 4, .asked = 4, .has_widened = true });
    assert_said(0, "");
}

static void an_allocation_left_idle(void **state)
{
    (void)state;
    save((struct part){ .mask = ALL, .threads = 7, .allocated = 16 });
    assert_said(1, "verdict few-cpus: The recorded processes used at most 7 of the job's 16 CPUs");
    save((struct part){ .mask = 0xf, .threads = 2, .allocated = 4 });
    assert_said(0, "");
    save((struct part){ .mask = ALL, .threads = 1 });
    assert_said(0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(more_threads_than_cpus),
        UNIT_TEST(waiting_that_no_binding_caused),
        UNIT_TEST(a_rank_to_a_core_is_fine_and_two_are_not),
        UNIT_TEST(ranks_on_other_hosts_share_nothing),
        UNIT_TEST(threads_that_were_asked_for),
        UNIT_TEST(an_allocation_left_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
