/* Containers are used in a build with no optimisation.
 * cause: unoptimised
 * where: advance
 * build: clang++ -g $INPUT -o prog
 * fixed: clang++ -g -O2 $INPUT -o prog
 * run: ./prog
 */
#include <cstdio>
#include <vector>

__attribute__((noinline)) void advance(std::vector<double> &x, const std::vector<double> &v)
{
    for (size_t i = 0; i < x.size(); i++)
        x[i] += 0.01 * v[i]; /* here */
}

int main()
{
    std::vector<double> x(1000), v(1000, 1);
    for (int step = 0; step < 250000; step++)
        advance(x, v);
    std::printf("%g\n", x[3]);
}
