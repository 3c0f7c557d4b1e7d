/* A library for reloader.c that generates code as LLVM and MKL do, and is named like one of them.
 * It makes many brief calls, writes another function over the first, and makes as many again. */
#include "../../support/generator.h"

#include <sys/mman.h>

enum { PAGE = 4096, STEPS_PER_CALL = 1000, ROUNDS = 6 };

static double run(uint8_t *page, uint8_t operation, long steps)
{
    double sum = 0;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
    generated_fn *function = generate(page, operation);
    mprotect(page, PAGE, PROT_READ | PROT_EXEC);
    for (long done = 0; done < ROUNDS * steps; done += STEPS_PER_CALL)
        sum += function(&(double){ 1 }, STEPS_PER_CALL);
    return sum;
}

double apply(long steps);

double apply(long steps)
{
    uint8_t *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double sum = 2 * run(page, GENERATED_ADD, steps) + run(page, GENERATED_SUBTRACT, steps);
    munmap(page, PAGE);
    return sum;
}
