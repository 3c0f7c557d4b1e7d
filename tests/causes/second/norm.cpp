/* A standard algorithm adds one term at a time. The fix lets the compiler reorder.
 * cause: latency scalar
 * where: norm
 * build: clang++ -g -O2 -march=native $INPUT -o prog
 * fixed: clang++ -g -O2 -ffast-math -march=native $INPUT -o prog
 * run: ./prog
 */
#include <cstdio>
#include <numeric>
#include <vector>

__attribute__((noinline)) float norm(const std::vector<float> &x)
{
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0F); /* here */
}

int main()
{
    std::vector<float> x(4000, 1);
    double total = 0;
    for (int step = 0; step < 250000; step++) {
        x[step % 4000] = 2;
        total += norm(x);
    }
    std::printf("%g\n", total);
}
