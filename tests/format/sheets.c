/* Markdown and CSV show the same figures. */
#include "format/fixture.h"
#include "format/format.h"

static void add_reconstruction(void)
{
    struct st_loop *loop = add_loop("event", 2, 100 * MS);
    set_cpu_time(loop, 0, 500 * MS);
    uint32_t track = add_step(loop, 0, "track", 2, 10 * MS);
    uint32_t fit = add_step(loop, track, "fit", 2, MS);
    add_gpu_calls(loop, fit, 2, 30 * MS);
    add_gpu_calls(loop, add_step(loop, fit, "sort", 2, 100 * US), 2, 20 * MS);
    uint32_t copy = add_step(loop, track, "copy", 4, 50 * US);
    add_gpu_calls(loop, copy, 4, 250 * MS);
    set_bytes(loop, copy, UINT64_C(20000000000));
    set_bytes(loop, add_step(loop, 0, "save", 1, 50 * MS), 100000001);
    add_row(loop, 0, ST_KIND_MARK, "done", 2, 0);
}

static void add_missing_gpu_times(void)
{
    struct st_loop *loop = add_loop("event", 4, 10 * MS);
    uint32_t copy = add_step(loop, 0, "copy", 4, 50 * US);
    add_gpu_calls(loop, copy, 3, 4 * MS);
    loop->rows[copy].figures.gpu.pending = 1;
    set_bytes(loop, copy, 32000000);
    uint32_t graph = add_step(loop, 0, "graph", 4, 50 * US);
    loop->rows[graph].figures.gpu.unmeasured[ST_GPU_CAPTURING] = 4;
    set_bytes(loop, graph, 32000000);
}

TEST(markdown_gives_a_parent_its_descendants_gpu_time_once)
{
    add_reconstruction();
    assert_text(
        print("markdown"),
        "### event (whole run)\n"
        "\n"
        "Covers 2 iterations in 200 ms. Calls, times and bytes are per iteration.\n"
        "\n"
        "| step | kind | calls | GPU | CPU | wall | CPU/wall | GB/s | bytes | bytes/call |\n"
        "|:---|:---|---:|---:|---:|---:|---:|---:|---:|---:|\n"
        "| event | iteration | 1 | 530 ms | 250 ms | 100 ms | 2.50 |  |  |  |\n"
        "| &emsp;track | step | 1 | 530 ms |  | 10.0 ms |  |  |  |  |\n"
        "| &emsp;&emsp;fit | step | 1 | 30.0 ms |  | 1.00 ms |  |  |  |  |\n"
        "| &emsp;&emsp;&emsp;sort | step | 1 | 20.0 ms |  | 100 us |  |  |  |  |\n"
        "| &emsp;&emsp;copy | step | 2 | 500 ms |  | 100 us |  | 20 | 10000000000 | 5000000000 |\n"
        "| &emsp;save | step | 0.5 |  |  | 25.0 ms |  | 2 | 50000000.5 | 100000001 |\n"
        "| &emsp;done | mark | 1 |  |  |  |  |  |  |  |\n");
}

TEST(markdown_counts_missing_gpu_times)
{
    add_missing_gpu_times();
    assert_text(
        from(print("markdown"), "| event"),
        "| event | iteration | 1 | 4.00 ms, 1 pending, 4 unmeasured |  | 10.0 ms |  |  |  |  |\n"
        "| &emsp;copy | step | 1 | 4.00 ms, 1 pending |  | 50.0 us |  | 2 | 8000000 | 8000000 |\n"
        "| &emsp;graph | step | 1 | 4 unmeasured |  | 50.0 us |  | - | 8000000 | 8000000 |\n");
}

TEST(markdown_says_why_a_loop_has_no_table)
{
    struct st_loop *loop = add_loop("init", 0, 0);
    loop->warmup_iterations = 1;
    loop->warmup_ns = 7 * MS;
    assert_text(print("markdown"),
                "### init (whole run)\n"
                "\n"
                "Covers only 1 warm-up iteration in 7.00 ms, so there are no statistics.\n");
}

TEST(the_csv_header_is_fixed)
{
    assert_text(
        st_csv_header,
        "run,window,rank,loop,implicit,path,name,kind,depth,iterations,total_calls,calls,gpu_ns,cpu_ns,wall_ns,cpu_per_wall,gb_per_s,bytes,bytes_per_call,total_bytes,gpu_pending,gpu_unmeasured\n");
}

TEST(csv_lines_say_their_run_and_window_and_ignore_the_unit)
{
    add_reconstruction();
    profile()->run.id = string("r1");
    profile()->run.window = 3;
    profile()->run.unit = ST_UNIT_HMS;
    assert_text(
        print("csv"),
        "\"r1\",3,,\"event\",0,\"event\",\"event\",iteration,0,2,2,1,530000000,250000000,100000000,2.5,,,,,0,0\n"
        "\"r1\",3,,\"event\",0,\"event/track\",\"track\",step,1,2,2,1,530000000,,10000000,,,,,,0,0\n"
        "\"r1\",3,,\"event\",0,\"event/track/fit\",\"fit\",step,2,2,2,1,30000000,,1000000,,,,,,0,0\n"
        "\"r1\",3,,\"event\",0,\"event/track/fit/sort\",\"sort\",step,3,2,2,1,20000000,,100000,,,,,,0,0\n"
        "\"r1\",3,,\"event\",0,\"event/track/copy\",\"copy\",step,2,2,4,2,500000000,,100000,,20,10000000000,5000000000,20000000000,0,0\n"
        "\"r1\",3,,\"event\",0,\"event/save\",\"save\",step,1,2,1,0.5,,,25000000,,2,50000000.5,100000001,100000001,,\n"
        "\"r1\",3,,\"event\",0,\"event/done\",\"done\",mark,1,2,2,1,,,,,,,,,,\n");
}

TEST(csv_leaves_a_missing_gpu_time_empty)
{
    add_missing_gpu_times();
    assert_text(
        print("csv"),
        "\"\",0,,\"event\",0,\"event\",\"event\",iteration,0,4,4,1,4000000,,10000000,,,,,,1,4\n"
        "\"\",0,,\"event\",0,\"event/copy\",\"copy\",step,1,4,4,1,4000000,,50000,,2,8000000,8000000,32000000,1,0\n"
        "\"\",0,,\"event\",0,\"event/graph\",\"graph\",step,1,4,4,1,,,50000,,,8000000,8000000,32000000,0,4\n");
}

TEST(csv_bytes_are_exact_beyond_64_bits)
{
    set_bytes(add_loop("a", 2, MS), 0, (st_wide)UINT64_MAX * 2);
    assert_contains(print("csv"),
                    ",18446744073709551615,18446744073709551615,36893488147419103230,");
}

TEST(csv_paths_are_unambiguous_and_names_are_no_formulas)
{
    struct st_loop *loop = add_loop("@a", 1, 9);
    add_step(loop, 0, "a/b", 1, 1);
    add_step(loop, add_step(loop, 0, "a", 1, 1), "b", 1, 1);
    add_step(loop, 0, " =1+1", 1, 1);
    add_step(loop, 0, "'\"x\",\n\\n", 1, 1);
    assert_text(
        print("csv"),
        "\"\",0,,\"'@a\",0,\"'@a\",\"'@a\",iteration,0,1,1,1,,,9,,,,,,,\n"
        "\"\",0,,\"'@a\",0,\"'@a/a\\/b\",\"a/b\",step,1,1,1,1,,,1,,,,,,,\n"
        "\"\",0,,\"'@a\",0,\"'@a/a\",\"a\",step,1,1,1,1,,,1,,,,,,,\n"
        "\"\",0,,\"'@a\",0,\"'@a/a/b\",\"b\",step,2,1,1,1,,,1,,,,,,,\n"
        "\"\",0,,\"'@a\",0,\"'@a/ =1+1\",\"' =1+1\",step,1,1,1,1,,,1,,,,,,,\n"
        "\"\",0,,\"'@a\",0,\"'@a/'\"\"x\"\",\\n\\\\n\",\"''\"\"x\"\",\\n\\n\",step,1,1,1,1,,,1,,,,,,,\n");
}

TEST(markdown_and_flat_mention_unfinished_iterations)
{
    add_loop("animate", 3, MS)->unfinished = 2;
    assert_contains(print("markdown"), "in 3.00 ms. 2 unfinished iterations are left out. Calls");
    assert_contains(print("flat"), "\nanimate: 2 unfinished iterations are left out.\n");
}
