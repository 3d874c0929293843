#include "text/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"

struct scale {
    const char *name;
    double size;
    double limit; /* from which the next scale takes over; 0 for the last */
};

static const struct scale time_scales[] = {
    {"ns", 1, 1000},  {"us", 1e3, 1000},  {"ms", 1e6, 1000},
    {"s", 1e9, 1000}, {"min", 60e9, 100}, {"h", 3600e9, 0},
};

static const struct scale byte_scales[] = {
    {"B", 1, 1000},     {"kB", 1e3, 1000},  {"MB", 1e6, 1000}, {"GB", 1e9, 1000},
    {"TB", 1e12, 1000}, {"PB", 1e15, 1000}, {"EB", 1e18, 0},
};

static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

/* Digits are made from integers, which no locale touches. From here on those could overflow. */
static const double too_large = 1e29;

ST_PRINTF(1) static struct st_number compose(const char *format, ...)
{
    struct st_number number;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(number.text, sizeof number.text, format, arguments);
    va_end(arguments);
    return number;
}

struct st_number st_integer_text(st_wide integer)
{
    char digits[40], *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = (char)('0' + (int)(integer % 10));
        integer /= 10;
    } while (integer);
    return compose("%s", first);
}

struct st_number st_decimal_text(double x, unsigned decimals)
{
    if (isnan(x))
        return compose("-");
    if (fabs(x) >= too_large)
        return compose("%.0e", x);
    unsigned one = (unsigned)powers_of_ten[decimals];
    st_wide units = (st_wide)roundl((long double)fabs(x) * one);
    /* A precision of 0 prints nothing for the number 0. */
    return compose("%s%s%s%.*u", x < 0 && units ? "-" : "", st_integer_text(units / one).text,
                   decimals ? "." : "", (int)decimals, (unsigned)(units % one));
}

static struct st_number without_trailing_zeros(struct st_number number)
{
    if (!strchr(number.text, '.'))
        return number;
    char *last = number.text + strlen(number.text) - 1;
    while (*last == '0')
        *last-- = '\0';
    if (*last == '.')
        *last = '\0';
    return number;
}

/* Decided after rounding, so that 9.996 becomes 10.0 and not 10.00. */
static unsigned decimals_for_three_digits(double x, unsigned most)
{
    unsigned decimals = most;
    while (decimals && round(fabs(x) * powers_of_ten[decimals]) >= 1000)
        decimals--;
    return decimals;
}

static struct st_number scaled(double x, const struct scale *scales)
{
    for (const struct scale *scale = scales;; scale++) {
        double amount = x / scale->size;
        unsigned decimals = decimals_for_three_digits(amount, 2);
        double one = powers_of_ten[decimals];
        if (scale->limit && round(fabs(amount) * one) >= scale->limit * one)
            continue;
        struct st_number digits = st_decimal_text(amount, decimals);
        /* The smallest unit is counted in whole numbers; only a mean has a fraction. */
        if (scale == scales)
            digits = without_trailing_zeros(digits);
        return compose("%s %s", digits.text, scale->name);
    }
}

static struct st_number clock_style(double ns, enum st_unit unit)
{
    /* Round first and split afterwards, so that there are never 60 seconds. */
    st_wide ms = (st_wide)round(fabs(ns) / 1e6), minutes = ms / 60000;
    const char *sign = ns < 0 && ms ? "-" : "";
    double seconds = (double)(ms % 60000) / 1000;
    struct st_number second = without_trailing_zeros(st_decimal_text(seconds, 3));
    struct st_number hour = st_integer_text(minutes / 60);
    unsigned minute = (unsigned)(minutes % 60);

    if (unit == ST_UNIT_HMS)
        return compose("%s%s%s:%02u:%s%s", sign, minutes < 600 ? "0" : "", hour.text, minute,
                       seconds < 10 ? "0" : "", st_decimal_text(seconds, ms % 1000 ? 3 : 0).text);
    if (unit == ST_UNIT_H_MIN_SEC && minutes >= 60)
        return compose("%s%s h %u min %s sec", sign, hour.text, minute, second.text);
    if (minutes)
        return compose("%s%s min %s sec", sign, st_integer_text(minutes).text, second.text);
    return compose("%s%s sec", sign, second.text);
}

struct st_number st_duration_text(double ns, enum st_unit unit)
{
    if (!isfinite(ns))
        return compose("-");
    switch (fabs(ns) < too_large ? unit : ST_UNIT_NS) {
    case ST_UNIT_AUTO:
        return scaled(ns, time_scales);
    case ST_UNIT_NS:
        return compose("%s ns", st_decimal_text(ns, 0).text);
    case ST_UNIT_US:
        return compose("%s us", st_decimal_text(ns / 1e3, 3).text);
    case ST_UNIT_MS:
        return compose("%s ms", st_decimal_text(ns / 1e6, 3).text);
    case ST_UNIT_S:
        return compose("%s s", st_decimal_text(ns / 1e9, 6).text);
    default:
        return clock_style(ns, unit);
    }
}

struct st_number st_count_text(double count)
{
    unsigned decimals = decimals_for_three_digits(count, ST_COUNT(powers_of_ten) - 1);
    return without_trailing_zeros(st_decimal_text(count, decimals));
}

struct st_number st_quotient_text(st_wide total, uint64_t count)
{
    if (!count)
        return compose("-");
    unsigned thousandths = (unsigned)((total % count * 1000 + count / 2) / count);
    struct st_number whole = st_integer_text(total / count + thousandths / 1000);
    return without_trailing_zeros(compose("%s.%03u", whole.text, thousandths % 1000));
}

struct st_number st_bytes_text(double bytes)
{
    return isfinite(bytes) ? scaled(bytes, byte_scales) : compose("-");
}

struct st_number st_amount_text(double amount, enum st_quantity_unit in, enum st_unit unit)
{
    if (in == ST_IN_NS)
        return st_duration_text(amount, unit);
    return in == ST_IN_BYTES ? st_bytes_text(amount) : st_count_text(amount);
}

struct st_number st_percent_text(double fraction)
{
    return isfinite(fraction) ? compose("%s%%", st_decimal_text(100 * fraction, 1).text)
                              : compose("-");
}

struct st_number st_scalar_text(double x)
{
    if (isnan(x) || (fabs(x) < 1e15 && x == floor(x)))
        return st_decimal_text(x, 0);
    return compose("%g", x);
}
