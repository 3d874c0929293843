#include "text/text.h"

#include <stdlib.h>

#include "base/array.h"
#include "format/fixture.h"
#include "text/labels.h"

static void assert_written(void (*write)(struct st_buffer *, const char *), const char *text,
                           const char *wanted)
{
    struct st_buffer out = {0};
    write(&out, text);
    char *written = st_buffer_take(&out, NULL);
    assert_text(written, wanted);
    free(written);
}

static const struct {
    const char *text, *shown;
    size_t width;
} texts[] = {
    {"100%s \"a\\b\"", "100%s \"a\\b\"", 11},
    {"a\nb\r\t", "a\\nb\\r\\t", 8},
    {"\033[2J\177", "\\x1B[2J\\x7F", 11},
    {"\xc2\x9b", "\\u009B", 6},
    {"\xe2\x80\xaexyz\xe2\x80\xac", "\\u202Exyz\\u202C", 15},
    {"\xe2\x80\xa8", "\\u2028", 6},
    {"\xf3\xa0\x80\x81", "\\U000E0001", 10},
    {"\xff\xe2\x80", "\\xFF\\xE2\\x80", 12},
    {"Größe", "Größe", 5},
    {"e\xcc\x81", "e\xcc\x81", 1},
    {"衝突🚀", "衝突🚀", 6},
};

TEST_LOOP(whatever_a_terminal_would_act_on_is_spelt_out, ST_COUNT(texts))
{
    assert_written(st_text_write, texts[_i].text, texts[_i].shown);
    assert_written(st_text_write, texts[_i].shown, texts[_i].shown);
    ck_assert_uint_eq(st_text_width(texts[_i].text), texts[_i].width);
}

TEST(markdown_and_html_are_escaped)
{
    assert_written(st_text_write_markdown, "a|b `c` *d* _e_ [f](g) ~h~ $i$ \\ #1",
                   "a\\|b \\`c\\` \\*d\\* \\_e\\_ \\[f\\](g) \\~h\\~ \\$i\\$ \\\\ \\#1");
    assert_written(st_text_write_markdown, "</script>&amp;", "&lt;/script&gt;&amp;amp;");
    assert_written(st_text_write_markdown, "http://a www.b", "http\\://a www\\.b");
}

TEST(everyday_names_are_plain_in_markdown)
{
    assert_written(st_text_write_markdown, "Kokkos::cg_solve(1.5)", "Kokkos::cg_solve(1.5)");
}

TEST(a_long_name_loses_its_middle)
{
    assert_text(st_name_text("abcdefghijkl", 12).text, "abcdefghijkl");
    assert_text(st_name_text("abcdefghijklm", 12).text, "abcde...jklm");
}

TEST(shortening_can_keep_the_part_that_differs)
{
    assert_text(st_name_text_showing("abcdefghijklmnopqrst", 15, 10).text, "ab...klmnopqrst");
    assert_text(st_name_text_showing("abcdefghijklmnopqrstuvwxyz", 15, 8).text, "abc...ijklmn...");
    assert_text(st_name_text_showing("衝突判定と応答計算", 14, 13).text, "...と応答計算");
}

TEST(shortening_splits_no_character_and_no_escape)
{
    assert_text(st_name_text("衝突判定と応答計算", 12).text, "衝突...計算");
    assert_text(st_name_text("ab\033cdefghijkl\033m", 12).text, "ab...m");
}

TEST(a_flood_of_combining_marks_fits_in_a_label)
{
    static char name[4 * 2000 + 1];
    for (char *end = name; end < name + sizeof name - 1;)
        end = stpcpy(end, "\xf3\xa0\x84\x80");
    ck_assert_uint_eq(strlen(st_name_text(name, 1000).text), 4 * (ST_LABEL_MAX_WIDTH - 3) + 3);
}

TEST(a_name_whose_ends_cannot_be_seen_is_quoted)
{
    assert_text(st_name_text("", 20).text, "\"\"");
    assert_text(st_name_text("a ", 20).text, "\"a \"");
    assert_text(st_name_text(" a", 20).text, "\" a\"");
}

TEST(names_that_look_alike_are_numbered)
{
    const char *first = "begin-0000-1-0000-end", *second = "begin-0000-2-0000-end";
    struct st_labels labels = {0};
    assert_text(st_label(&labels, first, 16).text, "begin-0...00-end");
    assert_text(st_label(&labels, second, 16).text, "begin...0-end #2");
    assert_text(st_label(&labels, first, 16).text, "begin-0...00-end");
    assert_text(st_label(&labels, second, 16).text, "begin...0-end #2");
    ck_assert(st_labels_free(&labels));
}

TEST(a_number_never_makes_a_label_equal_to_another_name)
{
    struct st_labels labels = {0};
    assert_text(st_label(&labels, "\\n #2", 16).text, "\\n #2");
    assert_text(st_label(&labels, "\\n", 16).text, "\\n");
    assert_text(st_label(&labels, "\n", 16).text, "\\n #3");
    ck_assert(st_labels_free(&labels));
}
