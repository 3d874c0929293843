#include "runtime/unmet_names.h"

#include "runtime/messages.h"
#include "runtime/recorder.h"
#include "text/text.h"

/* The first few of the names that did occur, for a message about one that did not. */
struct seen {
    const char *kind;
    char text[1024];
    size_t count;
};

enum { MOST_LISTED = 8, LISTED_WIDTH = 60 };

static void see(struct seen *seen, const char *name)
{
    if (!seen->count)
        st_append_text(seen->text, sizeof seen->text, "the %ss seen are ", seen->kind);
    if (seen->count++ < MOST_LISTED)
        st_append_text(seen->text, sizeof seen->text, "%s\"%s\"", seen->count > 1 ? ", " : "",
                       st_name_text(name, LISTED_WIDTH).text);
}

static void look_at_names(struct seen *loops, struct seen *steps)
{
    const struct st_run_state *run_state = &st_runtime.run_state;
    struct st_names *names = &st_runtime.names;
    for (size_t i = 0; i < run_state->loop_count; i++) {
        const struct st_loop_state *loop_state = run_state->loops[i];
        if (!st_loop_state_is_implicit(loop_state))
            see(loops, st_run_state_loop_name(run_state, loop_state->name));
        for (size_t row = 1; row < loop_state->row_index.count; row++) {
            uint32_t name = loop_state->rows[row].name;
            enum st_kind kind = loop_state->rows[row].kind;
            if (kind == ST_KIND_MARK || name < ST_NAME_FIRST)
                continue;
            st_by_loop_meet(&st_runtime.settings.waits, st_names_text(names, name));
            st_by_loop_meet(&st_runtime.settings.measure_steps, st_names_text(names, name));
            if (kind == ST_KIND_STEP &&
                !(atomic_fetch_or(&names->flags[name], ST_NAME_SEEN) & ST_NAME_SEEN))
                see(steps, st_names_text(names, name));
        }
    }
}

static void check_names(const char *key, const struct st_by_loop *named, const struct seen *seen)
{
    char more[64] = "";
    if (seen->count > MOST_LISTED)
        snprintf(more, sizeof more, " and %zu more", seen->count - MOST_LISTED);
    for (size_t i = 0; i < named->count; i++)
        if (!named->items[i].has_run)
            st_say("the setting %s names \"%s\", but no %s of that name ran; %s%s", key,
                   st_name_text(named->items[i].name, ST_LABEL_MAX_WIDTH).text, seen->kind,
                   seen->text, more);
}

void st_tell_of_unmet_names(void)
{
    struct seen loops = {.kind = "loop"}, steps = {.kind = "step"};
    st_recorders_stop();
    st_recorders_fold();
    look_at_names(&loops, &steps);
    st_recorders_resume();
    if (!loops.count)
        st_append_text(loops.text, sizeof loops.text,
                       "no loop was seen, and steps outside loops belong to \"%s\"",
                       ST_IMPLICIT_LOOP_NAME);
    if (!steps.count)
        st_append_text(steps.text, sizeof steps.text, "no step was recorded");
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        const struct st_setting *setting = &st_setting_table[i];
        bool names_steps = setting->kind == &st_names_setting;
        if (i == ST_SETTING_measure_steps && st_runtime.meters.for_all_steps)
            continue;
        if (setting->kind->is_by_loop || names_steps)
            check_names(setting->key, st_setting_field(setting, &st_runtime.settings),
                        names_steps ? &steps : &loops);
    }
}
