/* Four functions that do next to nothing themselves. The first takes half of the time. */
#include "../../support/cpu_budget.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

static char text[1 << 20], copy[sizeof text];
static volatile double value = 1.2345678e100;
static volatile size_t bytes = sizeof text;
static void *volatile blocks[64];

APART void write_dump(void)
{
    for (int i = 0; i < 200; i++)
        sprintf(text, "%g %g", value, value);
}

APART void make_lists(void)
{
    for (size_t i = 0; i < 6400; i++) {
        free(blocks[i % 64]);
        blocks[i % 64] = malloc(2000 + 48 * (i % 61));
    }
}

APART void save_state(void)
{
    memcpy(copy, text, bytes);
}

APART void forces(void)
{
    for (int i = 0; i < 2000; i++)
        value = fmax(value, sin(value));
}

static void repeat(void (*function)(void), long long milliseconds)
{
    for (struct cpu_budget budget = cpu_budget_of(milliseconds * 1000000);
         cpu_budget_lasts(&budget);)
        function();
}

int main(void)
{
    repeat(write_dump, 600);
    repeat(make_lists, 200);
    repeat(save_state, 200);
    repeat(forces, 200);
    return copy[1] != '.';
}
