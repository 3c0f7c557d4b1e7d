/* An inner loop of 3 trips, which the compiler cannot know: many counted blocks for little work. */
enum { STEPS = 1600000, POINTS = 512, DIMENSIONS = 3 };

static _Alignas(64) double position[DIMENSIONS * POINTS], velocity[DIMENSIONS * POINTS];

__attribute__((noipa)) void move(double *restrict x, const double *restrict v, int dimensions)
{
    for (int i = 0; i < POINTS; i++)
        for (int k = 0; k < dimensions; k++)
            x[i * dimensions + k] += 0.01 * v[i * dimensions + k];
}

int main(void)
{
    for (int i = 0; i < DIMENSIONS * POINTS; i++)
        velocity[i] = i;
    for (int step = 0; step < STEPS; step++)
        move(position, velocity, DIMENSIONS);
}
