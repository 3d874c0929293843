#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "base/array.h"
#include "commands.h"
#include "files.h"
#include "job_input.h"
#include "top_screen.h"

static const char help[] =
    "Usage: steptrace top DIR [OPTION...]\n"
    "Shows a job that runs with STEPTRACE_LIVE=DIR: its steps, values, findings and ranks.\n"
    "Without a terminal, prints one snapshot.\n\n"
    "      --loop NAME         start with this loop (default: the one with the most time)\n"
    "      --sort KEY          put siblings in order of recent, mean, self, max or name\n"
    "      --ranks             start with the list of processes\n"
    "  -d, --delay SECONDS     between readings (default: 1)\n"
    "  -h, --help              show this text\n\n"
    "Keys: arrows, PgUp, PgDn, Home and End move; Space folds; s sorts; / filters; Tab takes the\n"
    "next loop; r switches between steps and ranks; p pauses; q quits.\n";

enum { LOOP = 256, SORT, RANKS };
enum { SNAPSHOT_WIDTH = 116 };

struct request {
    struct st_top_view view;
    const char *loop;
    double delay_s;
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    int sort;
    switch (code) {
    case 'd':
        return st_read_seconds("--delay", text, &request->delay_s);
    case LOOP:
        request->loop = text;
        request->view.loop = st_top_loop_key(&(struct st_loop){.name = text});
        return true;
    case SORT:
        if (!st_read_choice("--sort", text, st_top_sort_names, ST_TOP_SORTS, &sort))
            return false;
        request->view.sort = sort;
        return true;
    case RANKS:
        request->view.shows_ranks = true;
        return true;
    default:
        return st_take_only_file(&request->view.path, text);
    }
}

static void put_without_ink(struct st_buffer *out, const struct st_buffer *part)
{
    for (size_t i = 0; i < part->size; i++) {
        while (part->text[i] == '\n' && out->size && out->text[out->size - 1] == ' ')
            out->size--;
        if ((unsigned char)part->text[i] >= ST_INKS)
            st_put_char(out, part->text[i]);
    }
}

static int print_snapshot(const struct request *request, const struct st_top_reading *reading)
{
    const struct steptrace_profile *profile = reading->profile;
    const struct st_top_view *view = &request->view;
    if (!reading->job.count)
        return st_complain("%s: %s", view->path, reading->error.message);
    if (request->loop && profile && profile->loop_count &&
        st_top_loop_key(profile->loops[st_top_chosen_loop(profile, view)]) != view->loop)
        return st_complain("%s: there is no loop \"%s\"", view->path, request->loop);
    struct st_top_page page = {0};
    struct st_buffer out = {.failed = !st_top_compose(&page, reading, view)};
    const struct st_buffer *parts[] = {&page.head, &page.body, &page.values, &page.findings,
                                       &page.places};
    for (size_t i = 0; i < ST_COUNT(parts); i++) {
        st_put(&out, i > 1 && parts[i]->size ? "\n" : "");
        put_without_ink(&out, parts[i]);
    }
    st_top_page_free(&page);
    return st_deliver(&out, "-");
}

static int show(struct request *request)
{
    const char *terminal = getenv("TERM");
    if (isatty(STDOUT_FILENO) && isatty(STDIN_FILENO) && terminal &&
        strcmp(terminal, "dumb") != 0) {
#ifdef HAVE_NCURSES
        int status = st_top_show(&request->view, request->delay_s);
        if (status != ST_NO_SCREEN)
            return status;
        st_complain("printing one snapshot, since ncurses does not know TERM=%s", terminal);
#else
        st_complain("printing one snapshot, since this steptrace was built without ncurses");
#endif
    }
    struct st_top_reading reading = {0};
    st_top_read(&reading, request->view.path);
    int status = print_snapshot(request, &reading);
    st_top_reading_free(&reading);
    return status;
}

int st_command_top(int argc, char **argv)
{
    static const struct option options[] = {
        {"loop", required_argument, NULL, LOOP}, {"sort", required_argument, NULL, SORT},
        {"ranks", no_argument, NULL, RANKS},     {"delay", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    static const struct st_syntax syntax = {help, "-:hd:", options, take};
    struct request request = {.view.width = SNAPSHOT_WIDTH, .delay_s = 1};
    int status = st_read_arguments(&syntax, argc, argv, &request);
    if (status != ST_ARGUMENTS_GOOD)
        return status;
    if (!request.view.path)
        return st_complain("top needs a folder; try steptrace top --help");
    st_keep_freed_memory();
    status = show(&request);
    st_map_free(&request.view.folded);
    return status;
}
