/* One member of each large structure is updated. The fix keeps it in an array.
 * cause: stride memory
 * where: cool
 * build: clang++ -g -O2 -march=native $INPUT -o prog
 * fixed: clang++ -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <cstdio>
#include <vector>

struct Particle {
    double heat = 1;
#ifndef FIXED
    double others[19] = {};
#endif
};

__attribute__((noinline)) void cool(std::vector<Particle> &particles)
{
    for (auto &particle : particles)
        particle.heat = 0.5 * particle.heat + 1; /* here */
}

int main()
{
    std::vector<Particle> particles(500000);
    for (int step = 0; step < 500; step++)
        cool(particles);
    std::printf("%g\n", particles[7].heat);
}
