/* Passes snprintf more doubles and integers than fit in argument registers.
 * hook: snprintf
 * threads: 1
 */
#include <stdio.h>
#include <string.h>

int main(void)
{
    static const char expected[] =
        "0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5 11.5 | 1 2 3 4 5 6 7 | 0.25 end";
    volatile double half = 0.5;
    char text[128];
    int wrong = 0;

    for (int i = 0; i < 100; i++) {
        double x = half;
        int length = snprintf(text, sizeof text,
                              "%g %g %g %g %g %g %g %g %g %g %g %g | %d %d %d %d %d %d %d | %Lg %s",
                              x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8, x + 9,
                              x + 10, x + 11, 1, 2, 3, 4, 5, 6, 7, (long double)x / 2, "end");
        wrong += length != sizeof expected - 1 || strcmp(text, expected) != 0;
    }
    printf("%s\n%d wrong\n", text, wrong);
    return wrong != 0;
}
