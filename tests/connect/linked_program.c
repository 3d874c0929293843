/* A program that has its own loop and steps, and calls code that is annotated with NVTX. */
#include <nvtx3/nvToolsExt.h>
#include <steptrace.h>

int main(void)
{
    steptrace_configure("nvtx", "on"); /* its own steps must not come back as ranges */
    for (int i = 0; i < 10; i++) {
        STEPTRACE_ITERATION_SCOPE("animate");
        STEPTRACE_SCOPE("solve");
        nvtxRangePushA("factor");
        nvtxRangePop();
        nvtxRangeEnd(nvtxRangeStartA("send"));
    }
    return 0;
}
