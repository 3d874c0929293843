#include <math.h>

#include "format/fixture.h"

TEST(the_trace_lists_every_kind_of_record)
{
    struct st_loop *loop = add_loop("animate", 100, 4100 * US);
    add_record(loop, 500, ST_TRACE_BEGIN, "solve")->object = string("liver");
    add_record(loop, 10 * US, ST_TRACE_SET, "contacts")->value = 12;
    add_record(loop, 20 * US, ST_TRACE_ADD, "residual")->value = NAN;
    add_record(loop, 30 * US, ST_TRACE_BEGIN, "newton")->is_loop = true;
    add_record(loop, 1030 * US, ST_TRACE_END, "newton")->is_loop = true;
    add_record(loop, 1040 * US, ST_TRACE_MARK, "converged");
    add_record(loop, 1050 * US, ST_TRACE_TIME, "kernel")->duration_ns = 700 * US;
    add_record(loop, 4000 * US, ST_TRACE_END, "solve")->object = string("liver");
    add_record(loop, 4050 * US, ST_TRACE_BEGIN, "io");
    add_record(loop, 4100 * US, ST_TRACE_END, "io")->repaired = true;
    assert_text(print("trace"),
                "Trace of animate, iteration 99: 4.10 ms\n"
                "      at     took  record\n"
                "0.001 ms           begin solve on liver\n"
                "0.010 ms             set contacts = 12\n"
                "0.020 ms             add residual += nan\n"
                "0.030 ms             begin newton (loop)\n"
                "1.030 ms  1.00 ms    end newton (loop)\n"
                "1.040 ms             mark converged\n"
                "1.050 ms   700 us    timed elsewhere: kernel\n"
                "4.000 ms  4.00 ms  end solve on liver\n"
                "4.050 ms           begin io\n"
                "4.100 ms  50.0 us  end io (unclosed: ended by steptrace)\n");
}

TEST(each_worker_nests_on_its_own)
{
    struct st_loop *loop = add_loop("animate", 1, 10 * US);
    add_record(loop, 0, ST_TRACE_BEGIN, "assemble");
    add_record(loop, 1 * US, ST_TRACE_BEGIN, "kernel")->thread = 1;
    add_record(loop, 2 * US, ST_TRACE_BEGIN, "kernel")->thread = 2;
    add_record(loop, 3 * US, ST_TRACE_MARK, "half")->thread = 1;
    add_record(loop, 5 * US, ST_TRACE_END, "kernel")->thread = 1;
    add_record(loop, 6 * US, ST_TRACE_END, "assemble");
    add_record(loop, 9 * US, ST_TRACE_END, "kernel")->thread = 2;
    assert_text(print("trace"),
                "Trace of animate, iteration 0: 10.0 us\n"
                "      at     took  worker  record\n"
                "0.000 us                   begin assemble\n"
                "1.000 us                1    begin kernel\n"
                "2.000 us                2    begin kernel\n"
                "3.000 us                1      mark half\n"
                "5.000 us  4.00 us       1    end kernel\n"
                "6.000 us  6.00 us          end assemble\n"
                "9.000 us  7.00 us       2    end kernel\n");
}

TEST(gpu_times_stand_beside_their_launches)
{
    const struct st_trace_gpu results[] = {
        {.state = ST_GPU_MEASURED, .stream = 2, .duration_ns = 3 * MS},
        {.state = ST_GPU_PENDING},
        {.state = ST_GPU_UNMEASURED, .reason = ST_GPU_POOL_FULL},
    };
    struct st_loop *loop = add_loop("heat", 1, 30 * US);
    for (int i = 0; i < 3; i++) {
        add_record(loop, 10 * US * i, ST_TRACE_BEGIN, "stencil")->gpu = results[i];
        add_record(loop, 10 * US * i + 5 * US, ST_TRACE_END, "stencil");
    }
    assert_text(print("trace"),
                "Trace of heat, iteration 0: 30.0 us\n"
                "       at     took         GPU  record\n"
                " 0.000 us              3.00 ms  begin stencil (device 0, stream 2)\n"
                " 5.000 us  5.00 us              end stencil\n"
                "10.000 us              pending  begin stencil\n"
                "15.000 us  5.00 us              end stencil\n"
                "20.000 us           unmeasured  begin stencil (the event pool was full)\n"
                "25.000 us  5.00 us              end stencil\n");
}

TEST(a_trace_says_what_it_dropped_and_where_it_is_from)
{
    struct st_loop *loop = add_loop("animate", 1, 2000 * MS);
    add_record(loop, MS, ST_TRACE_BEGIN, "solve");
    loop->last.dropped = 7;
    loop->last.rank = 3;
    assert_text(print("trace"),
                "Trace of animate, iteration 0, rank 3: 2.00 s\n"
                "        at  record\n"
                "0.001000 s  begin solve\n"
                "7 more records were dropped from this trace.\n");
}

TEST(a_window_does_not_repeat_an_earlier_trace)
{
    add_loop("init", 0, MS)->has_last = true;
    profile()->run.window = 2;
    assert_text(print("trace"), "");
    assert_text(print("sofa"), "");
}
