/* A list is built anew at each step. The fix reuses a vector.
 * cause: allocation
 * where: gather
 * build: clang++ -g -O2 -march=native $INPUT -o prog
 * fixed: clang++ -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <cstdio>
#include <list>
#include <vector>

__attribute__((noinline)) double gather(int count)
{
#ifdef FIXED
    static std::vector<double> items;
    items.clear();
#else
    std::list<double> items;
#endif
    for (int i = 0; i < count; i++)
        items.push_back(i); /* here */
    return items.back();
}

int main()
{
    double total = 0;
    for (int step = 0; step < 300000; step++)
        total += gather(200);
    std::printf("%g\n", total);
}
