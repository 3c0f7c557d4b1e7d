/* Passes and returns small structs in integer registers, vector registers and both.
 * hook: swap_integers,swap_doubles,scale_mixed,rotate_floats,sum_spilled
 * threads: 1
 */
#include "host.h"

struct integers {
    long a, b;
};

struct doubles {
    double a, b;
};

struct mixed {
    double real;
    int whole;
    char letter;
};

struct floats {
    float a, b, c;
};

HOOKED static struct integers swap_integers(struct integers in)
{
    return (struct integers){ in.b, in.a };
}

HOOKED static struct doubles swap_doubles(struct doubles in)
{
    return (struct doubles){ in.b, in.a };
}

HOOKED static struct mixed scale_mixed(struct mixed in, int factor)
{
    return (struct mixed){ in.real * factor, in.whole * factor, in.letter };
}

HOOKED static struct floats rotate_floats(struct floats in)
{
    return (struct floats){ in.b, in.c, in.a };
}

/* The third struct does not fit in the one register left, so it goes on the stack. */
HOOKED static long sum_spilled(long first, struct integers x, struct integers y, struct integers z,
                               long last)
{
    return first + x.a + x.b + y.a + y.b + z.a * z.b + last;
}

int main(void)
{
    struct integers i = swap_integers((struct integers){ 1, 2 });
    struct doubles d = swap_doubles((struct doubles){ 0.5, 1.5 });
    struct mixed m = scale_mixed((struct mixed){ 0.5, 7, 'x' }, 3);
    struct floats f = rotate_floats((struct floats){ 1, 2, 3 });

    check("integers", i.a == 2 && i.b == 1);
    check("doubles", d.a == 1.5 && d.b == 0.5);
    check("mixed", m.real == 1.5 && m.whole == 21 && m.letter == 'x');
    check("floats", f.a == 2 && f.b == 3 && f.c == 1);
    check("spilled", sum_spilled(100, i, i, (struct integers){ 5, 6 }, 1000) == 1136);
    return verdict();
}
