/* Two workers of three time steps each, which leave by _exit as Python's multiprocessing workers
 * do. With "inside", they are forked in a time step of their parent's. */
#include <nvtx3/nvToolsExt.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(void)
{
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("timestep");
        nvtxRangeEnd(nvtxRangeStartA("task"));
        nvtxRangePop();
    }
}

int main(int argc, char **argv)
{
    int inside = argc > 1 && strcmp(argv[1], "inside") == 0;
    if (inside) {
        nvtxRangePushA("timestep");
        nvtxRangePushA("spawn");
    }
    pid_t child = 1;
    for (int i = 0; i < 2 && child > 0; i++)
        child = fork();
    if (inside)
        nvtxRangePop();
    if (child == 0) {
        work();
        _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
    if (inside)
        nvtxRangePop();
    return child < 0;
}
