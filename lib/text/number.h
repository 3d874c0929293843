/* Numbers for people to read.
 *
 * Each result is a small value, which lives to the end of the statement that asks for it:
 *     st_putf(out, "took %s\n", st_duration_text(ns, unit).text);
 * A figure that is NaN, and so undefined, reads "-". Nothing here allocates, and nothing but
 * st_scalar_text depends on the locale. */
#ifndef ST_TEXT_NUMBER_H
#define ST_TEXT_NUMBER_H

#include "profile/profile.h"

struct st_number {
    char text[64];
};

/* With its unit: "1.23 ms" (auto has three digits), "1234.568 us", "01:02:03", "2 min 3.5 sec". */
struct st_number st_duration_text(double ns, enum st_unit unit);

/* Every digit: "1234567". */
struct st_number st_integer_text(st_wide integer);

/* With exactly so many decimals, at most 9: "12.50". */
struct st_number st_decimal_text(double x, unsigned decimals);

/* A count or a mean of counts: "1234567", "2.5", "0.00125". */
struct st_number st_count_text(double count);

/* Exact in its whole part however large, with up to three decimals: "5000000000", "33.333". */
struct st_number st_quotient_text(st_wide total, uint64_t count);

/* In powers of 1000: "512 B", "1.50 GB". */
struct st_number st_bytes_text(double bytes);

/* A quantity, as a duration, in bytes or as a count. */
struct st_number st_amount_text(double amount, enum st_quantity_unit in, enum st_unit unit);

/* 0.125 is "12.5%". */
struct st_number st_percent_text(double fraction);

/* A user's value: every digit of a whole number below 10^15, and else six. */
struct st_number st_scalar_text(double x);

#endif
