#include "text/number.h"

#include <math.h>

#include "base/array.h"
#include "support/test.h"

static const struct {
    double ns;
    enum st_unit unit;
    const char *text;
} durations[] = {
    {0, ST_UNIT_AUTO, "0 ns"},
    {100, ST_UNIT_AUTO, "100 ns"},
    {4.743, ST_UNIT_AUTO, "4.74 ns"},
    {999.4, ST_UNIT_AUTO, "999 ns"},
    {999.6, ST_UNIT_AUTO, "1.00 us"},
    {9996, ST_UNIT_AUTO, "10.0 us"},
    {99960, ST_UNIT_AUTO, "100 us"},
    {999960, ST_UNIT_AUTO, "1.00 ms"},
    {-1234567, ST_UNIT_AUTO, "-1.23 ms"},
    {59.9996e9, ST_UNIT_AUTO, "60.0 s"},
    {999.6e9, ST_UNIT_AUTO, "16.7 min"},
    {5999e9, ST_UNIT_AUTO, "1.67 h"},
    {0x1p64, ST_UNIT_AUTO, "5124096 h"},
    {1e300, ST_UNIT_HMS, "1e+300 ns"},
    {NAN, ST_UNIT_AUTO, "-"},
    {INFINITY, ST_UNIT_MIN_SEC, "-"},
    {1234567.5, ST_UNIT_NS, "1234568 ns"},
    {1234567, ST_UNIT_US, "1234.567 us"},
    {999999.6, ST_UNIT_MS, "1.000 ms"},
    {-1, ST_UNIT_MS, "0.000 ms"},
    {12000, ST_UNIT_S, "0.000012 s"},
    {3723e9, ST_UNIT_HMS, "01:02:03"},
    {1.5e9, ST_UNIT_HMS, "00:00:01.500"},
    {59.9996e9, ST_UNIT_HMS, "00:01:00"},
    {359999.9996e9, ST_UNIT_HMS, "100:00:00"},
    {3723e9, ST_UNIT_H_MIN_SEC, "1 h 2 min 3 sec"},
    {3599.9996e9, ST_UNIT_H_MIN_SEC, "1 h 0 min 0 sec"},
    {0.25e9, ST_UNIT_H_MIN_SEC, "0.25 sec"},
    {3723.5e9, ST_UNIT_MIN_SEC, "62 min 3.5 sec"},
    {59.9996e9, ST_UNIT_MIN_SEC, "1 min 0 sec"},
};

TEST_LOOP(a_duration_rounds_before_it_picks_its_unit, ST_COUNT(durations))
{
    struct st_number number = st_duration_text(durations[_i].ns, durations[_i].unit);
    ck_assert_str_eq(number.text, durations[_i].text);
}

#define assert_reads(number, wanted) ck_assert_int_eq(strcmp((number).text, wanted), 0)

TEST(an_integer_keeps_all_128_bits)
{
    assert_reads(st_integer_text(0), "0");
    assert_reads(st_integer_text(~(st_wide)0), "340282366920938463463374607431768211455");
}

TEST(a_count_has_decimals_only_where_it_needs_them)
{
    assert_reads(st_count_text(1234567), "1234567");
    assert_reads(st_count_text(100), "100");
    assert_reads(st_count_text(2.5), "2.5");
    assert_reads(st_count_text(1.0 / 3000), "0.000333");
    assert_reads(st_count_text(0), "0");
    assert_reads(st_count_text(NAN), "-");
}

TEST(a_quotient_is_exact_beyond_doubles)
{
    assert_reads(st_quotient_text((st_wide)UINT64_MAX * 3, 3), "18446744073709551615");
    assert_reads(st_quotient_text(100, 3), "33.333");
    assert_reads(st_quotient_text(19999, 10000), "2");
    assert_reads(st_quotient_text(1, 0), "-");
}

TEST(bytes_come_in_powers_of_a_thousand)
{
    assert_reads(st_bytes_text(512), "512 B");
    assert_reads(st_bytes_text(999999), "1.00 MB");
    assert_reads(st_bytes_text(0x1p64), "18.4 EB");
}

TEST(a_percentage_of_nothing_is_undefined)
{
    assert_reads(st_percent_text(0.99996), "100.0%");
    assert_reads(st_percent_text(NAN), "-");
    assert_reads(st_percent_text(INFINITY), "-");
}

TEST(a_whole_value_keeps_its_digits)
{
    assert_reads(st_scalar_text(1000000007), "1000000007");
    assert_reads(st_scalar_text(-0.000012345678), "-1.23457e-05");
    assert_reads(st_scalar_text(1e300), "1e+300");
}
