/* An integer loop below as many frames as its argument says, of three shapes in turn. */
#include <alloca.h>
#include <stdlib.h>

static const unsigned steps = 3000000000;
static volatile unsigned result;

/* NOLINTBEGIN(misc-no-recursion) */
static void descend(long depth);

static __attribute__((noipa)) void with_array(long depth)
{
    volatile unsigned array[40];
    array[0] = result;
    descend(depth);
    result = array[0];
}

static __attribute__((noipa)) void with_sized_array(long depth)
{
    volatile unsigned *array = alloca((size_t)(depth % 16 + 1) * sizeof *array);
    array[0] = result;
    descend(depth);
    result = array[0];
}

static __attribute__((noipa)) void descend(long depth)
{
    unsigned state = result;
    if (depth > 0)
        (depth % 4 ? with_array : with_sized_array)(depth - 2);
    for (unsigned i = 0; depth <= 0 && i < steps; i++)
        state = (state ^ i) * 5;
    result = state;
}
/* NOLINTEND(misc-no-recursion) */

int main(int argc, char **argv)
{
    descend(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    return 0;
}
