#include "connect/demangle.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/demangler.h"
#include "base/keyword.h"

/* A class: plain, nested, local, from std, or a lambda. The demangler accepts more, and would turn
 * the label "f" into "float". */
static bool may_be_class(const char *text)
{
    return (*text && strchr("123456789NZ", *text)) || st_starts_with(text, "St") ||
           st_starts_with(text, "Ul");
}

static char *demangle_class(const char *text, size_t length)
{
    st_demangler *demangle = may_be_class(text) ? st_find_demangler() : NULL;
    char *mangled = demangle ? strndup(text, length) : NULL;
    int status;
    char *readable = mangled ? demangle(mangled, NULL, NULL, &status) : NULL;
    free(mangled);
    return readable;
}

char *st_demangle_label(const char *label)
{
    size_t length = strcspn(label, "/");
    char *functor = demangle_class(label, length);
    if (!functor || !label[length])
        return functor;

    const char *mangled_tag = label + length + 1;
    char *tag = demangle_class(mangled_tag, strlen(mangled_tag));
    char *both;
    if (asprintf(&both, "%s/%s", functor, tag ? tag : mangled_tag) < 0)
        both = NULL;
    free(functor);
    free(tag);
    return both;
}
