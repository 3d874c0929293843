#include "text/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "text/width.h"

/* One character of the user's, as it is shown. */
struct shown {
    char text[12];
    size_t width;
    size_t taken; /* bytes of the user's text */
};

static struct shown show(const char *text)
{
    uint32_t code;
    size_t length = st_utf8_decode(text, &code);
    int width = length ? st_character_width(code) : -1;
    struct shown shown = {.taken = length ? length : 1};
    if (width >= 0)
        memcpy(shown.text, text, length);
    else if (*text == '\n' || *text == '\r' || *text == '\t')
        width = sprintf(shown.text, "\\%c", *text == '\n' ? 'n' : *text == '\r' ? 'r' : 't');
    else if (length <= 1)
        width = sprintf(shown.text, "\\x%02X", (unsigned char)*text);
    else
        width = sprintf(shown.text, code <= 0xffff ? "\\u%04X" : "\\U%08X", code);
    shown.width = width;
    return shown;
}

size_t st_text_write_character(struct st_buffer *out, const char *text)
{
    struct shown shown = show(text);
    st_put(out, shown.text);
    return shown.taken;
}

void st_text_write(struct st_buffer *out, const char *text)
{
    while (*text)
        text += st_text_write_character(out, text);
}

size_t st_text_width(const char *text)
{
    size_t width = 0;
    for (struct shown shown; *text; text += shown.taken) {
        shown = show(text);
        width += shown.width;
    }
    return width;
}

static bool is_letter_or_digit(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_markup(const char *text, const char *at)
{
    /* An underscore within a word means nothing, and names are full of them. */
    if (*at == '_')
        return at == text || !is_letter_or_digit(at[-1]) || !is_letter_or_digit(at[1]);
    /* These two would make a link of a bare address. */
    if (*at == ':')
        return at[1] == '/';
    if (*at == '.')
        return at - text >= 3 && strncmp(at - 3, "www", 3) == 0;
    return strchr("\\`*[]|~$#", *at);
}

void st_text_write_markdown(struct st_buffer *out, const char *text)
{
    struct shown shown;
    for (const char *at = text; *at; at += shown.taken) {
        shown = show(at);
        if (strchr("<>&", *at))
            st_put(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            st_putf(out, "%s%s", is_markup(text, at) ? "\\" : "", shown.text);
    }
}

/* Combining characters take no room, but a label's bytes are bounded too: four to a column. */
static size_t room_for(const struct shown *shown)
{
    return ST_MAX(shown->width, 1);
}

static size_t room_of(const char *text)
{
    size_t room = 0;
    for (struct shown shown; *text; text += shown.taken) {
        shown = show(text);
        room += room_for(&shown);
    }
    return room;
}

/* Where the part of `text` that fits in `width` ends. */
static const char *head_end(const char *text, size_t width)
{
    for (struct shown shown; *text; text += shown.taken, width -= room_for(&shown)) {
        shown = show(text);
        if (room_for(&shown) > width)
            break;
    }
    return text;
}

/* Where the longest end of `text` that fits in `width` starts. */
static const char *tail_start(const char *text, size_t width)
{
    size_t length = strlen(text);
    const char *start = text + length - ST_MIN(length, 4 * width);
    for (int i = 0; i < 3 && (*start & 0xc0) == 0x80; i++)
        start++;
    size_t room = room_of(start);
    struct shown shown;
    for (; room > width; start += shown.taken, room -= room_for(&shown))
        shown = show(start);
    return start;
}

static char *copy_shown(char *to, const char *text, const char *end)
{
    for (struct shown shown; text < end; text += shown.taken) {
        shown = show(text);
        to = stpcpy(to, shown.text);
    }
    return to;
}

/* Writes a name that is wider than `width`, without the part that says least. */
static char *copy_shortened(char *to, const char *name, size_t width, const char *telling)
{
    size_t kept = width - strlen("...");
    const char *cut = head_end(name, kept - kept / 2), *tail = tail_start(cut, kept / 2);
    if (telling >= cut && telling < tail && kept >= ST_LABEL_MIN_WIDTH) {
        bool rest_fits = !*head_end(telling, kept);
        size_t rest = rest_fits ? room_of(telling) : kept - kept / 4;
        to = stpcpy(copy_shown(to, name, head_end(name, kept - rest)), "...");
        if (!rest_fits)
            return stpcpy(copy_shown(to, telling, head_end(telling, rest - strlen("..."))), "...");
        tail = telling;
    } else {
        to = stpcpy(copy_shown(to, name, cut), "...");
    }
    return copy_shown(to, tail, tail + strlen(tail));
}

struct st_label st_name_text_showing(const char *name, size_t width, size_t offset)
{
    const char *end = name + strlen(name);
    const char *quote = name == end || *name == ' ' || end[-1] == ' ' ? "\"" : "";
    width = ST_MIN(ST_MAX(width, ST_LABEL_MIN_WIDTH), ST_LABEL_MAX_WIDTH) - 2 * strlen(quote);
    while (offset && (name[offset] & 0xc0) == 0x80)
        offset--;

    struct st_label label;
    char *to = stpcpy(label.text, quote);
    if (head_end(name, width) == end)
        to = copy_shown(to, name, end);
    else
        to = copy_shortened(to, name, width, offset ? name + offset : end);
    stpcpy(to, quote);
    return label;
}

struct st_label st_name_text(const char *name, size_t width)
{
    return st_name_text_showing(name, width, 0);
}
