/* cc first.c $(pkg-config --cflags --libs steptrace) -o first && ./first */
#include <steptrace.h>

int main(void)
{
    static double x[50000], v[50000];
    for (int step = 0; step < 200; step++) {
        STEPTRACE_ITERATION_BEGIN("fall");
        STEPTRACE_BEGIN("accelerate");
        for (int i = 0; i < 50000; i++)
            v[i] += 0.01 * (9.81 - 1e-5 * i * v[i]);
        STEPTRACE_NEXT("accelerate", "move");
        for (int i = 0; i < 50000; i++)
            x[i] += 0.01 * v[i];
        STEPTRACE_END("move");
        STEPTRACE_SET("speed", v[0]);
        STEPTRACE_ITERATION_END("fall");
    }
    printf("fell %.1f m\n", x[0]);
}
