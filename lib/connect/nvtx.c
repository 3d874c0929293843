/* The NVTX tool. Its handles for domains and registered strings are our copies of their names. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "base/array.h"
#include "connect/names.h"
#include "connect/range_ids.h"
#include "connect/ranges.h"
#include "runtime/private.h"

STEPTRACE_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table);

static const char *message_of(const nvtxEventAttributes_t *event)
{
    if (event->messageType == NVTX_MESSAGE_TYPE_ASCII && event->message.ascii)
        return st_connect_name(event->message.ascii);
    if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE && event->message.unicode)
        return st_connect_wide_name(event->message.unicode);
    if (event->messageType == NVTX_MESSAGE_TYPE_REGISTERED)
        return (const char *)event->message.registered;
    return st_connect_name("(unnamed)");
}

static bool payload_of(const nvtxEventAttributes_t *event, double *value)
{
    switch (event->payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
        *value = (double)event->payload.ullValue;
        return true;
    case NVTX_PAYLOAD_TYPE_INT64:
        *value = (double)event->payload.llValue;
        return true;
    case NVTX_PAYLOAD_TYPE_DOUBLE:
        *value = event->payload.dValue;
        return true;
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
        *value = event->payload.uiValue;
        return true;
    case NVTX_PAYLOAD_TYPE_INT32:
        *value = event->payload.iValue;
        return true;
    case NVTX_PAYLOAD_TYPE_FLOAT:
        *value = event->payload.fValue;
        return true;
    default:
        return false;
    }
}

/* Each domain is a stack, the default one (NULL) too. */
static struct st_range range_of(enum st_range_kind shape, nvtxDomainHandle_t domain,
                                const nvtxEventAttributes_t *event)
{
    static const nvtxEventAttributes_t empty;
    if (!event)
        event = &empty;
    struct st_range range = {shape, domain, message_of(event), .object = (const char *)domain};
    range.has_value = payload_of(event, &range.value);
    return range;
}

static void domain_mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    struct st_range range = range_of(ST_SHAPE_MARK, domain, event);
    st_range_begin(&range);
}

static int domain_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    struct st_range range = range_of(ST_SHAPE_REGION, domain, event);
    return st_range_begin(&range);
}

static int domain_pop(nvtxDomainHandle_t domain)
{
    return st_range_end(domain);
}

static nvtxRangeId_t domain_start(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    struct st_range range = range_of(ST_SHAPE_SPAN, domain, event);
    uint32_t id = st_range_id_create(&range);
    st_range_id_start(id);
    return id;
}

static void end(nvtxRangeId_t id)
{
    if (id <= UINT32_MAX)
        st_range_id_destroy((uint32_t)id);
}

static void domain_end(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    return (nvtxDomainHandle_t)st_connect_name(name);
}

static nvtxDomainHandle_t create_wide_domain(const wchar_t *name)
{
    return (nvtxDomainHandle_t)st_connect_wide_name(name);
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return (nvtxStringHandle_t)st_connect_name(text);
}

static nvtxStringHandle_t register_wide_string(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void)domain;
    return (nvtxStringHandle_t)st_connect_wide_name(text);
}

/* The older calls are shorthands for the default domain. */
#define ASCII(text) \
    (&(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (text)})
#define WIDE(text) \
    (&(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = (text)})

#define SHORTHANDS(form, type, event)                \
    static void mark_##form(type argument)           \
    {                                                \
        domain_mark(NULL, event);                    \
    }                                                \
    static int push_##form(type argument)            \
    {                                                \
        return domain_push(NULL, event);             \
    }                                                \
    static nvtxRangeId_t start_##form(type argument) \
    {                                                \
        return domain_start(NULL, event);            \
    }

SHORTHANDS(ascii, const char *, ASCII(argument))
SHORTHANDS(wide, const wchar_t *, WIDE(argument))
SHORTHANDS(event, const nvtxEventAttributes_t *, argument)

static int pop(void)
{
    return domain_pop(NULL);
}

/* The conditional makes the compiler check the function against NVTX's type for it. */
#define HOOK(module, call, function)                                                  \
    {                                                                                 \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call,                         \
            (NvtxFunctionPointer)(true ? (function) : (nvtx##call##_impl_fntype)NULL) \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, MarkA, mark_ascii),
    HOOK(CORE, MarkW, mark_wide),
    HOOK(CORE, MarkEx, mark_event),
    HOOK(CORE, RangePushA, push_ascii),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePushEx, push_event),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, RangeStartA, start_ascii),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeStartEx, start_event),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE2, DomainMarkEx, domain_mark),
    HOOK(CORE2, DomainRangePushEx, domain_push),
    HOOK(CORE2, DomainRangePop, domain_pop),
    HOOK(CORE2, DomainRangeStartEx, domain_start),
    HOOK(CORE2, DomainRangeEnd, domain_end),
    HOOK(CORE2, DomainCreateA, create_domain),
    HOOK(CORE2, DomainCreateW, create_wide_domain),
    HOOK(CORE2, DomainRegisterStringA, register_string),
    HOOK(CORE2, DomainRegisterStringW, register_wide_string),
};

/* Each executable and library that uses NVTX calls this with its own table, perhaps inside another
 * one's range, so it must leave our state alone. Returns 0 for failure. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table)
{
    const NvtxExportTableCallbacks *callbacks = get_export_table(NVTX_ETID_CALLBACKS);
    if (!callbacks)
        return 0;
    steptrace_private_act_as_nvtx_tool();
    for (size_t i = 0; i < ST_COUNT(hooks); i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) &&
            hooks[i].id < size && table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return 1;
}
