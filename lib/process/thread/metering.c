#include "process/thread/metering.h"

#include "base/order.h"

bool st_metering_begin(struct st_metering *metering, size_t frame, uint32_t left_out)
{
    if (!ST_RESERVE(metering->at_begin, metering->capacity, frame + 1))
        return false;
    metering->at_begin[frame] = metering->latest;
    metering->at_begin[frame].present &= ~left_out;
    return true;
}

void st_metering_end(const struct st_metering *metering, size_t frame,
                     const struct st_readings *now, struct st_amounts *into)
{
    const struct st_readings *begin = &metering->at_begin[frame];
    uint32_t of_now = now ? now->present : 0;
    ST_FOR_EACH_BIT (quantity, begin->present & (metering->latest.present | of_now)) {
        uint64_t end = of_now >> quantity & 1
                           ? st_metering_without_ours(metering, quantity, now->of[quantity])
                           : metering->latest.of[quantity];
        st_amounts_add(into, quantity, end - begin->of[quantity]);
    }
}

void st_metering_skip(struct st_metering *metering, const struct st_readings *from,
                      const struct st_readings *to)
{
    ST_FOR_EACH_BIT (quantity, from->present & to->present)
        metering->ours[quantity] += ST_MINUS_OR_0(to->of[quantity], from->of[quantity]);
}
