/* An NVTX tool that prints what it is given. */
#define NVTX_NO_IMPL
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <steptrace.h>

static void *flush(void *unused)
{
    steptrace_flush();
    return unused;
}

/* A tool may wait for a thread that reports, which needs every recording thread's lock. */
static void wait_for_a_report(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush, NULL) == 0)
        pthread_join(thread, NULL);
}

static int push(const char *name)
{
    wait_for_a_report();
    printf("push %s\n", name);
    errno = ENOTTY;
    return 0;
}

static int pop(void)
{
    puts("pop");
    errno = ENOTTY;
    return 0;
}

static void mark(const char *name)
{
    printf("mark %s\n", name);
    errno = ENOTTY;
}

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    wait_for_a_report();
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    *table[NVTX_CBID_CORE_MarkA] = (NvtxFunctionPointer)mark;
    return 1;
}
