#include "cuda/context.h"

enum { MOST_DEVICES = 256 };

/* Outside relaxed mode, asking about even an old, unrelated event breaks any thread's capture. */
CUresult st_cuda_relax(struct st_cuda_visit *visit)
{
    *visit = (struct st_cuda_visit){.mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    CUresult result = st_cuda_driver()->exchange_capture_mode(&visit->mode);
    visit->relaxed = result == CUDA_SUCCESS;
    return result;
}

CUresult st_cuda_leave(struct st_cuda_visit *visit, CUresult result)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    CUcontext popped;
    if (visit->pushed)
        driver->pop_context(&popped);
    if (visit->retained)
        driver->release_primary(visit->device);
    if (visit->relaxed)
        driver->exchange_capture_mode(&visit->mode);
    return result;
}

/* Only for the visit, so that the application's last release still frees the device. Retaining an
 * inactive context would create it. */
static CUresult retain_primary(struct st_cuda_visit *visit, CUdevice device, CUcontext *handle)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    if (!driver->can_switch_context)
        return ST_CUDA_OUT_OF_REACH;
    unsigned flags;
    int is_active;
    CUresult result = driver->primary_state(device, &flags, &is_active);
    if (result == CUDA_SUCCESS)
        result =
            is_active ? driver->retain_primary(handle, device) : CUDA_ERROR_CONTEXT_IS_DESTROYED;
    visit->retained = result == CUDA_SUCCESS;
    visit->device = device;
    return result;
}

/* Fills in the context if it is that device's primary one. Not being so is no failure. */
static CUresult match_primary(struct st_cuda_context *context, CUdevice device)
{
    struct st_cuda_visit visit;
    CUcontext primary;
    CUresult result = st_cuda_relax(&visit);
    if (result == CUDA_SUCCESS)
        result = retain_primary(&visit, device, &primary);
    if (result == CUDA_SUCCESS && primary == context->handle) {
        result = st_cuda_driver()->context_id(primary, &context->id);
        context->device = device;
        context->is_primary = true;
    }
    return st_cuda_leave(&visit, result == CUDA_ERROR_CONTEXT_IS_DESTROYED ? CUDA_SUCCESS : result);
}

CUresult st_cuda_identify(CUcontext handle, struct st_cuda_context *context)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    *context = (struct st_cuda_context){.handle = handle};
    CUcontext current;
    CUresult result = driver->current_context(&current);
    /* A context that another thread has destroyed stays current here, so NULL stands for it. */
    if (result == CUDA_SUCCESS && current == handle)
        return driver->context_id(NULL, &context->id);
    for (CUdevice device = 0; result == CUDA_SUCCESS && device < MOST_DEVICES; device++) {
        result = match_primary(context, device);
        if (context->is_primary)
            return result;
    }
    bool has_tried_all = result == CUDA_SUCCESS || result == CUDA_ERROR_INVALID_DEVICE;
    return has_tried_all ? ST_CUDA_OUT_OF_REACH : result;
}

void st_cuda_describe(struct st_cuda_context *context)
{
    const struct st_cuda_driver *driver = st_cuda_driver();
    if (!context->is_primary && driver->current_device &&
        driver->current_device(&context->device) == CUDA_SUCCESS)
        match_primary(context, context->device);
}

static CUresult check_id(CUcontext handle, const struct st_cuda_context *context)
{
    unsigned long long id;
    CUresult result = st_cuda_driver()->context_id(handle, &id);
    bool is_gone =
        result == CUDA_SUCCESS ? id != context->id : result == CUDA_ERROR_INVALID_CONTEXT;
    return is_gone ? CUDA_ERROR_CONTEXT_IS_DESTROYED : result;
}

static CUresult push_primary(struct st_cuda_visit *visit, const struct st_cuda_context *context)
{
    CUcontext primary;
    CUresult result = retain_primary(visit, context->device, &primary);
    if (result == CUDA_SUCCESS)
        result = check_id(primary, context);
    if (result == CUDA_SUCCESS)
        result = st_cuda_driver()->push_context(primary);
    visit->pushed = result == CUDA_SUCCESS;
    return result;
}

CUresult st_cuda_enter(struct st_cuda_visit *visit, const struct st_cuda_context *context,
                       bool may_switch)
{
    CUcontext current;
    CUresult result = st_cuda_relax(visit);
    if (result == CUDA_SUCCESS)
        result = st_cuda_driver()->current_context(&current);
    if (result != CUDA_SUCCESS)
        return result;
    if (current == context->handle)
        return check_id(NULL, context);
    return may_switch && context->is_primary ? push_primary(visit, context) : ST_CUDA_OUT_OF_REACH;
}

CUresult st_cuda_check(const struct st_cuda_context *context)
{
    struct st_cuda_visit visit;
    return st_cuda_leave(&visit, st_cuda_enter(&visit, context, true));
}
