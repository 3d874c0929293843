#include <math.h>

#include "base/array.h"
#include "format/fixture.h"
#include "format/sofa_cells.h"
#include "support/script.h"

static const struct {
    double x;
    const char *text;
} cells[] = {
    {0, "   0   "},
    {0.125, "   0.13"},
    {3.05, "   3.05"},
    {7.996, "   8   "},
    {4321.5, "4321.50"},
    {9999.997, "10000  "},
    {54321.27, "54321.3"},
    {99999.97, "100000  "},
    {99999.997, "100000 "},
    {654321.5, "654322 "},
    {7654321, "7654321"},
    {-0.001, "  -0   "},
    {-7.25, "  -7.25"},
    {-999.997, "-1000  "},
    {-4321.27, "-4321.3"},
    {-9999.97, "-10000  "},
    {-54321.6, "-54322 "},
    {-654321, "-654321"},
    {NAN, "    nan"},
    {-NAN, "    nan"},
    {-INFINITY, "   -inf"},
    {0x1p63, "9.22337e+18"},
    {0x1p62, "4611686018427387904"},
};

TEST_LOOP(a_cell_is_rounded_and_padded_as_sofa_does, ST_COUNT(cells))
{
    assert_text(st_sofa_cell(cells[_i].x).text, cells[_i].text);
}

TEST(a_time_is_cut_to_microseconds_before_it_is_divided)
{
    ck_assert_double_eq(st_sofa_milliseconds(9999, 2), 0.0045);
}

static void set_start(struct st_loop *loop, uint32_t row, uint64_t iterations, uint64_t ns)
{
    loop->rows[row].figures.iteration.count = iterations;
    loop->rows[row].figures.start_sum_ns = (st_wide)iterations * ns;
}

static struct st_loop *add_scene(void)
{
    struct st_loop *loop = add_loop("Animate", 4, 10 * MS);
    add_step(loop, 0, "Solve", 1, 2 * MS);
    uint32_t solve = add_step(loop, 0, "Solve", 1, 6 * MS);
    set_start(loop, solve, 2, 1500 * US);
    set_start(loop, add_row(loop, solve, ST_KIND_MARK, "Half", 2, 0), 2, 3 * MS);
    return loop;
}

TEST(the_report_has_sofas_layout)
{
    struct st_loop *loop = add_scene();
    add_sample(loop, "dofs", 300);
    add_sample(loop, "dofs", 100.5);
    add_record(loop, 1500 * US, ST_TRACE_BEGIN, "Solve")->object = string("Liver");
    add_record(loop, 1510 * US, ST_TRACE_SET, "dofs")->value = 100;
    add_record(loop, 1511 * US, ST_TRACE_ADD, "dofs")->value = 0.5;
    add_record(loop, 3 * MS, ST_TRACE_MARK, "Half");
    add_record(loop, 9995 * US, ST_TRACE_END, "Solve")->object = string("Liver");
    assert_text(
        print("sofa"),
        "==== Animate ====\n"
        "\n"
        "Trace of last iteration :\n"
        "  *    1.50 ms > begin Solve on Liver\n"
        "  *              : var   dofs  = 100\n"
        "  *    1.51 ms   : var   dofs += 0.5\n"
        "  *    3    ms   - step  Half\n"
        "  *   10    ms < end   Solve on Liver\n"
        "  *   10    ms END\n"
        "\n"
        "Steps Duration Statistics (in ms) :\n"
        " LEVEL\t START\t  NUM\t   MIN\t   MAX\t MEAN\t  DEV\t TOTAL\tPERCENT\tID\n"
        "   0   \t   0   \t   4   \t  10   \t  10   \t  10   \t   0   \t  40   \t 100   \tTOTAL\n"
        "   1   \t   1.50\t   0.50\t   2   \t   6   \t   4   \t   2   \t   2   \t  20   \t.Solve\n"
        "   2   \t   3   \t   0.50\t   0   \t   0   \t   0   \t   0   \t   0   \t   0   \t..Half\n"
        "\n"
        "Values Statistics :\n"
        " NUM\t  MIN\t  MAX\t MEAN\t  DEV\t TOTAL\tID\n"
        "   0.50\t 100.50\t 300   \t 200.25\t  99.75\t 100.12\tdofs\n"
        "\n"
        " iteration : 7\n"
        "==== END ====\n"
        "\n");
}

TEST(the_first_record_always_shows_its_offset)
{
    add_record(add_loop("Animate", 1, US), 0, ST_TRACE_MARK, "Start");
    assert_contains(print("sofa"), ":\n  *    0    ms - step  Start\n  *    0    ms END\n");
}

TEST(sofa_reports_the_implicit_loop_only_where_there_is_no_other)
{
    add_implicit_loop(MS);
    assert_contains(print("sofa"), "==== program ====");
    add_scene();
    assert_lacks(print("sofa"), "program");
}

TEST(ljson_is_keyed_by_the_iterations_ended)
{
    add_implicit_loop(MS);
    add_scene()->ended = 100;
    assert_text(
        print("sofa-ljson"),
        "\"100\": {\n"
        "  \"TOTAL\": {\"Father\": \"None\", \"Values\": {\"Level\": 0, \"Start\": 0, \"Num\": 4, \"Min\": 10, \"Max\": 10, \"Mean\": 10, \"Dev\": 0, \"Total\": 40, \"Percent\": 100}},\n"
        "  \"Solve\": {\"Father\": \"TOTAL\", \"Values\": {\"Level\": 1, \"Start\": 1.50, \"Num\": 0.50, \"Min\": 2, \"Max\": 6, \"Mean\": 4, \"Dev\": 2, \"Total\": 2, \"Percent\": 20}},\n"
        "  \"Half\": {\"Father\": \"Solve\", \"Values\": {\"Level\": 2, \"Start\": 3, \"Num\": 0.50, \"Min\": 0, \"Max\": 0, \"Mean\": 0, \"Dev\": 0, \"Total\": 0, \"Percent\": 0}}\n"
        "}");
}

TEST(ljson_skips_a_window_without_the_first_loop)
{
    add_scene();
    profile()->run.first_loop = string("Init");
    assert_text(print("sofa-ljson"), "");
    add_loop("Init", 0, 0)->warmup_iterations = 1;
    assert_text(print("sofa-ljson"), "");
}

TEST(ljson_keys_never_collide)
{
    struct st_loop *loop = add_loop("Animate", 1, 0);
    uint32_t a = add_step(loop, 0, "a", 1, 0);
    add_step(loop, add_step(loop, a, "b", 1, 0), "leaf", 1, 0);
    add_step(loop, 0, "b", 1, 0);
    add_row(loop, 0, ST_KIND_MARK, "b", 1, 0);
    add_step(loop, 0, "a/b", 1, 0);
    add_step(loop, add_step(loop, 0, "TOTAL", 1, 0), "TOTAL", 1, 0);
    add_step(loop, 0, "TOTAL #2", 1, 0);

    char text[4096], fathers[512] = "", *end = fathers;
    snprintf(text, sizeof text, "{%s}", print("sofa-ljson"));
    for (const cJSON *row = json_parse(text)->child->child; row; row = row->next)
        end += sprintf(end, "%s < %s\n", row->string, json_string(row, "Father"));
    assert_text(fathers,
                "TOTAL < None\n"
                "a < TOTAL\n"
                "a/b #2 < a\n"
                "leaf < a/b #2\n"
                "b < TOTAL\n"
                "b #2 < TOTAL\n"
                "a/b < TOTAL\n"
                "TOTAL #3 < TOTAL\n"
                "TOTAL/TOTAL < TOTAL #3\n"
                "TOTAL #2 < TOTAL\n");
}
