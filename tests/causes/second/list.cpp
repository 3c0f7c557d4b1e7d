/* A list is linked in random order. The fix links it in the order of memory.
 * cause: random-access
 * where: walk
 * build: clang++ -g -O2 -march=native $INPUT -o prog
 * fixed: clang++ -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

struct Node {
    Node *next;
    long value;
};

__attribute__((noinline)) long walk(const Node *node)
{
    long sum = 0;
    for (; node; node = node->next)
        sum += node->value; /* here */
    return sum;
}

int main()
{
    std::vector<Node> nodes(4000000);
    std::vector<int> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
#ifndef FIXED
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
#endif
    long total = 0;
    for (size_t i = 0; i + 1 < order.size(); i++)
        nodes[order[i]] = { &nodes[order[i + 1]], 1 };
    for (int step = 0; step < 4; step++) {
        nodes[step].value = step;
        total += walk(&nodes[order[0]]);
    }
    std::printf("%ld\n", total);
}
