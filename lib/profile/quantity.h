/* A quantity is something besides wall time that a row accumulates. */
#ifndef ST_PROFILE_QUANTITY_H
#define ST_PROFILE_QUANTITY_H

#include "profile/distribution.h"

/* Every list of quantities starts with the first two, which also have JSON fields of their own. */
enum { ST_QUANTITY_CPU, ST_QUANTITY_BYTES, ST_FIXED_QUANTITIES, ST_MOST_QUANTITIES = 16 };

enum st_quantity_unit { ST_IN_NS, ST_IN_BYTES, ST_IN_COUNT, ST_QUANTITY_UNITS };

/* As in the JSON. */
extern const char *const st_quantity_unit_names[ST_QUANTITY_UNITS];

struct st_quantity {
    const char *name;  /* its key in the JSON */
    const char *title; /* for people */
    enum st_quantity_unit unit;
    bool is_estimate; /* it was counted for only part of the time */
};

extern const struct st_quantity st_fixed_quantities[ST_FIXED_QUANTITIES];

/* What the kernel says of an iteration's thread. Only a loop's own row has them. */
enum st_os_quantity {
    ST_OS_CPU,
    ST_OS_PREEMPTED,
    ST_OS_BLOCKED,
    ST_OS_PAGE_FAULTS,
    ST_OS_QUANTITIES
};

extern const struct st_quantity st_os_quantities[ST_OS_QUANTITIES];

bool st_quantity_is_os(const struct st_quantity *quantity);

/* Totals, by the quantities' places in their list. All zeros is none. */
struct st_amounts {
    uint32_t present; /* a bit for each that was measured */
    st_wide of[ST_MOST_QUANTITIES];
};

#define ST_FOR_EACH_BIT(each, bits)                                  \
    for (uint32_t each##_left = (bits), (each) = 0;                  \
         each##_left && ((each) = __builtin_ctz(each##_left), true); \
         each##_left &= each##_left - 1)

static inline bool st_amounts_have(const struct st_amounts *amounts, uint32_t quantity)
{
    return amounts->present >> quantity & 1;
}

static inline void st_amounts_add(struct st_amounts *amounts, uint32_t quantity, st_wide amount)
{
    amounts->present |= 1U << quantity;
    amounts->of[quantity] += amount;
}

/* Both go by one list. */
void st_amounts_merge(struct st_amounts *into, const struct st_amounts *from);

#endif
