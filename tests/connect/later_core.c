/* In a program, this takes the place of the core's own function. */
#include "runtime/private.h"

unsigned steptrace_private_version(void)
{
    return ST_PRIVATE_VERSION + 1;
}
