#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "job_input.h"
#include "live/words.h"
#include "json/writer.h"

static const char help[] =
    "Usage: steptrace where DIR [OPTION...]\n"
    "Says where each process and thread of a job is, or was when it died. The job must run with\n"
    "STEPTRACE_LIVE=DIR. Ranks in one place are grouped, and the odd one comes first.\n\n"
    "      --json              print every process and thread, as JSON\n"
    "      --all               include the processes of earlier jobs in DIR\n"
    "  -o, --output OUT        write to this file (default: -, standard output)\n"
    "  -h, --help              show this text\n";

enum { JSON = 256, ALL };

struct request {
    const char *folder, *output;
    bool as_json, wants_all;
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    if (code == JSON)
        request->as_json = true;
    else if (code == ALL)
        request->wants_all = true;
    else if (code == 'o')
        request->output = text;
    else
        return st_take_only_file(&request->folder, text);
    return true;
}

static void put_name(struct st_json *json, const char *key, const struct st_process *process,
                     uint32_t name)
{
    st_json_string(json, key, name ? st_process_name(process, name).text : NULL);
}

static void put_iteration(struct st_json *json, const char *key, bool applies, uint64_t iteration)
{
    st_json_integer_or_null(json, key, applies && iteration != ST_LIVE_UNKNOWN, iteration);
}

static void put_stack(struct st_json *json, const struct st_process *process, size_t at)
{
    const struct st_place *place = &process->places[at];
    bool is_least;
    st_json_array(json, "stack");
    for (size_t i = 0; i < place->frame_count; i++) {
        const struct st_live_frame *frame = &place->frames[i];
        st_json_object(json, NULL);
        put_name(json, "name", process, frame->name);
        st_json_string(json, "kind", frame->role == ST_LIVE_ITERATION ? "iteration" : "step");
        if (frame->role == ST_LIVE_ITERATION)
            put_iteration(json, "iteration", true, frame->iteration);
        if (st_process_name(process, frame->name).is_wait)
            st_json_bool(json, "wait", true);
        st_json_number(json, "open_ns", round(st_process_open_ns(process, at, frame, &is_least)));
        st_json_end(json);
    }
    st_json_end(json);
    st_json_nonzero(json, "deeper_steps", place->deeper_frames);
}

static void put_last_records(struct st_json *json, const struct st_process *process,
                             const struct st_place *place)
{
    st_json_array(json, "last_records");
    for (const struct st_last_record *record = place->records;
         record < place->records + place->record_count; record++) {
        st_json_object(json, NULL);
        st_json_string(json, "op", st_op_word(record->op));
        put_name(json, "name", process, record->name);
        st_json_integer(json, "before_last_ns", record->age_ns);
        if (record->op == ST_OP_SET || record->op == ST_OP_ADD)
            st_json_number(json, "value", record->value);
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_thread(struct st_json *json, const struct st_process *process, size_t at)
{
    const struct st_place *place = &process->places[at];
    const struct st_live_frame *loop = st_place_loop_frame(place);
    bool is_own = loop && loop->role == ST_LIVE_ITERATION, is_least = false;
    st_json_line(json, 4);
    st_json_object(json, NULL);
    st_json_integer(json, "thread", place->thread);
    st_json_integer(json, "tid", place->tid);
    put_name(json, "loop", process, !loop ? 0 : is_own ? loop->name : loop->loop);
    put_iteration(json, "iteration", loop != NULL, loop ? loop->iteration : 0);
    st_json_array(json, "path");
    for (size_t i = loop ? loop - place->frames + is_own : 0; i < place->frame_count; i++)
        st_json_string(json, NULL, st_process_name(process, place->frames[i].name).text);
    st_json_end(json);
    st_json_number(json, "open_ns",
                   place->frame_count
                       ? round(st_process_open_ns(
                             process, at, &place->frames[place->frame_count - 1], &is_least))
                       : NAN);
    st_json_bool(json, "open_is_lower_bound", is_least);
    st_json_number(json, "quiet_ns", round(process->quiet_ns[at]));
    put_name(json, "last_loop", process, place->latest.name);
    put_iteration(json, "last_iteration", place->latest.name, place->latest.iteration);
    if (place->is_blurred)
        st_json_bool(json, "too_fast", true);
    put_stack(json, process, at);
    put_last_records(json, process, place);
    st_json_end(json);
}

static void put_text(struct st_json *json, const char *key, const struct st_process *process,
                     const char *text)
{
    st_json_string(json, key, st_profile_string(process->strings, text));
}

static void put_process(struct st_json *json, const struct st_process *process)
{
    st_json_line(json, 2);
    st_json_object(json, NULL);
    st_json_integer(json, "pid", process->identity.pid);
    st_json_integer_or_null(json, "rank", process->rank >= 0, process->rank);
    st_json_string(json, "state", st_process_state_names[process->state]);
    put_text(json, "host", process, process->identity.host);
    put_text(json, "program", process, process->identity.program);
    put_text(json, "file", process, process->path);
    st_json_bool(json, "stopped", process->is_stopped);
    st_json_bool(json, "state_is_certain", !process->is_unchecked);
    st_json_bool(json, "forked", process->identity.is_forked);
    st_json_bool(json, "stale", process->is_stale);
    st_json_nonzero(json, "unseen_threads", process->unseen_threads);
    st_json_array(json, "threads");
    for (size_t i = 0; i < process->place_count; i++)
        put_thread(json, process, i);
    st_json_end(json);
    st_json_end(json);
}

static void print(struct st_buffer *out, const struct st_job *job, bool as_json)
{
    if (!as_json) {
        st_write_job_title(out, job);
        st_put_char(out, '\n');
        st_write_job_notes(out, job);
        st_write_places(out, job, true);
        return;
    }
    struct st_json json = {.out = out, .layout = ST_JSON_SPACED};
    st_json_object(&json, NULL);
    st_json_integer(&json, "stale_files", job->stale_count);
    st_json_array(&json, "processes");
    for (size_t i = 0; i < job->count; i++)
        put_process(&json, &job->processes[i]);
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
}

int st_command_where(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"all", no_argument, NULL, ALL},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct st_syntax syntax = {help, "-:ho:", options, take};
    struct request request = {.output = "-"};
    int status = st_read_arguments(&syntax, argc, argv, &request);
    if (status != ST_ARGUMENTS_GOOD)
        return status;
    if (!request.folder)
        return st_complain("where needs a folder; try steptrace where --help");

    struct st_job job = {.warn = st_warn_of_file};
    struct st_error error;
    if (st_job_read(&job, request.folder, &error) == 0) {
        struct st_buffer out = {0};
        if (request.wants_all) {
            job.count += job.stale_count;
            job.stale_count = 0;
        }
        print(&out, &job, request.as_json);
        status = st_deliver(&out, request.output);
    } else {
        status = st_complain("%s: %s", request.folder, error.message);
    }
    st_job_free(&job);
    return status;
}
