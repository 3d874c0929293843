/* What needs no browser. page.mjs tests the rest. */
#include <stdlib.h>

#include "pictures/render.h"

static const cJSON *embedded(const char *page, const char *id)
{
    assert_contains(page, id);
    const char *start = strchr(strstr(page, id), '>') + 1;
    char *text = strndup(start, strcspn(start, "<"));
    const cJSON *json = json_parse(text);
    free(text);
    return json;
}

TEST(html_lets_no_name_end_a_script_or_open_a_comment)
{
    const char *page = render(scene_play("names"), "html");
    ck_assert_int_eq(count_occurrences(page, "<script"), 3);
    ck_assert_int_eq(count_occurrences(page, "</script"), 3);
    assert_lacks(page, "<!--");
    assert_lacks(page, "<img");
}

TEST(html_holds_the_whole_json)
{
    struct steptrace_profile *profile = scene_play("names");
    const cJSON *loops = json_at(script_json(), "loops");
    const cJSON *json = embedded(render(profile, "html"), "id=\"profile-data\"");
    ck_assert(cJSON_Compare(json_at(json, "loops"), loops, true));
}

TEST(html_fences_names_and_chooses_its_own_units)
{
    struct steptrace_profile *profile = scene_play("simulation");
    profile->run.unit = ST_UNIT_HMS;
    const cJSON *view = embedded(render(profile, "html"), "id=\"view-data\"");
    char *text = cJSON_PrintUnformatted(view);
    assert_contains(text, "\\u001fcollide\\u001f takes 200 us + 3.00 us");
    free(text);
}

TEST(html_names_no_address)
{
    assert_lacks(render(scene_play("simulation"), "html"), "://");
}
