/* Writes small records with every kind of block, in several layouts, for the fuzzer to start from.
 *
 *   write-seeds DIRECTORY
 */
#include "relayout.h"

#include <err.h>

int main(int argc, char **argv)
{
    const struct synthetic_work work = { 0.4, 1.2, 5, CODE_VECTOR, .helps_blas_call = true };
    if (argc != 2)
        errx(2, "usage: write-seeds DIRECTORY");
    for (int seed = 0; seed < 2 * FLOPS_MODES; seed++) {
        struct synthetic record = synthetic_begin((struct synthetic_process){
            .host = seed % 2 ? "odd" : "even",
            .pmu = "skx",
            .pid = 100 + seed,
            .is_rank = seed % 3,
            .rank = seed,
            .interval_s = 0.2,
            .flops = seed / 2,
            .was_killed = seed % 2,
        });
        for (int code = seed; code < NOTE_CODES; code += 2 * FLOPS_MODES)
            synthetic_note(&record, code, 0, "solve", "a reason");
        synthetic_thread(&record, "main", 0, 0);
        synthetic_call(&record, "solve", 0, work);
        synthetic_call(&record, "dgemm_", 1e9, work);
        synthetic_thread(&record, "worker", 1, 0.1);
        synthetic_sleep(&record, 0.3);
        struct synthetic_work with_stacks = work;
        with_stacks.callers = seed % 3 == 1 ? NULL : "main;solve;solve";
        synthetic_work(&record, with_stacks);
        if (with_stacks.callers)
            synthetic_wait(&record, seed % 2 ? CALL_fsync : CALL_pthread_mutex_lock, "main", 0.3);
        bool is_newer = seed % 3 == 2;
        relayout(&record, (struct layout){ .is_version_1 = seed % 3 == 1,
                                           .extra_bytes = is_newer ? 8 : 0,
                                           .has_extra_word = is_newer,
                                           .has_unknown_blocks = is_newer });
        synthetic_save(&record, argv[1]);
    }
    return 0;
}
