#include "drive.h"

#include <stdlib.h>

#include "base/environment.h"
#include "connect/calls.h"

void drive_start(const char *iteration)
{
    if (iteration)
        setenv(ST_RUN_ITERATION, iteration, 1);
    script_start(0);
}

void drive_kernel(const char *label, uint64_t ns)
{
    uint64_t id;
    kokkosp_begin_parallel_for(label, 0, &id);
    script_now += ns;
    kokkosp_end_parallel_for(id);
}

void drive_call(const char *name, uint64_t ns)
{
    _Atomic(const char *) copy = NULL;
    steptrace_declare_wait(name);
    steptrace_private_connect_call(name, &copy);
    steptrace_begin(name);
    script_now += ns;
    steptrace_end(name);
}

void drive_region(const char *name, uint64_t ns)
{
    kokkosp_push_profile_region(name);
    script_now += ns;
    kokkosp_pop_profile_region();
}

static void print_path(FILE *out, const cJSON *rows, const cJSON *row)
{
    int parent = (int)json_number(row, "parent");
    if (parent) {
        print_path(out, rows, cJSON_GetArrayItem(rows, parent));
        fputc('/', out);
    }
    fputs(json_string(row, "name"), out);
}

void assert_no_problems(void)
{
    const cJSON *loops = json_at(script_json(), "loops");
    for (const cJSON *each = loops->child; each; each = each->next)
        ck_assert_msg(!json_count(each, "problems"), "%.3000s", script_report("table"));
}

void assert_rows(const char *loop, const char *wanted)
{
    assert_no_problems();
    static char text[2048];
    FILE *out = fmemopen(text, sizeof text, "w");
    const cJSON *rows = json_at(json_at(json_at(script_json(), "loops"), loop), "steps");
    for (const cJSON *row = rows->child->next; row; row = row->next) {
        print_path(out, rows, row);
        fprintf(out, " %.0f %.0f%s", json_number(row, "calls"), json_number(row, "total_ns"),
                row->next ? ", " : "");
    }
    fputc('\0', out);
    fclose(out);
    ck_assert_str_eq(text, wanted);
}
