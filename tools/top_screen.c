#include "top_screen.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "base/array.h"
#include "base/system_clock.h"
#include "commands.h"

/* A large job is read less often, so that reading takes at most a part in so many of the time. */
enum { TIME_PER_READING = 4, ESCAPE = 27, DELETE = 127, MOST_WRAPS = 2, INDENT = 2 };

struct screen {
    struct st_top_view *view;
    struct st_top_reading reading;
    struct st_top_page page;
    attr_t inks[ST_INKS], selection;
    size_t selected, scrolled, body_height;
    bool is_typing, is_paused;
};

static void choose_inks(struct screen *screen)
{
    static const struct {
        char ink[2];
        short colour, background;
        attr_t with_colour, without;
    } inks[] = {{ST_BOLD, -1, -1, A_BOLD, A_BOLD},
                {ST_FAINT, -1, -1, A_DIM, A_DIM},
                {ST_GOOD, COLOR_GREEN, -1, A_NORMAL, A_NORMAL},
                {ST_BAD, COLOR_RED, -1, A_BOLD, A_BOLD | A_UNDERLINE},
                {ST_ACCENT, COLOR_CYAN, -1, A_NORMAL, A_NORMAL},
                {ST_HEADING, COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_BOLD | A_UNDERLINE},
                {"", COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE}};
    const char *refused = getenv("NO_COLOR");
    bool has_colour =
        !(refused && *refused) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (size_t i = 0; i < ST_COUNT(inks); i++) {
        short pair = (short)(i + 1);
        attr_t *ink = *inks[i].ink ? &screen->inks[(int)*inks[i].ink] : &screen->selection;
        *ink = has_colour && init_pair(pair, inks[i].colour, inks[i].background) == OK
                   ? COLOR_PAIR(pair) | inks[i].with_colour
                   : inks[i].without;
    }
}

/* Draws what fits of a line, and returns the rest. With `wraps` it stops after a word. */
static const char *draw_line(const struct screen *screen, int y, int x, const char *text,
                             bool is_selected, bool wraps)
{
    attr_t filler = is_selected            ? screen->selection
                    : *text == *ST_HEADING ? screen->inks[(int)*text]
                                           : A_NORMAL;
    const char *after_word = NULL;
    int x_after_word = 0;
    move(y, x);
    attrset(filler);
    while (*text && *text != '\n') {
        if ((unsigned char)*text < ST_INKS) {
            attrset(is_selected ? filler : screen->inks[(int)*text]);
            text++;
            continue;
        }
        wchar_t character;
        size_t size = mbrtowc(&character, text, MB_CUR_MAX, &(mbstate_t){0});
        int width = size <= MB_CUR_MAX ? wcwidth(character) : -1;
        if (x + (width < 0 ? 1 : width) > COLS)
            break;
        addnstr(width < 0 ? "?" : text, width < 0 ? 1 : (int)size);
        x += width < 0 ? 1 : width;
        if (*text == ' ') {
            after_word = text + 1;
            x_after_word = x;
        }
        for (text++; (*text & 0xc0) == 0x80;)
            text++;
    }
    if (wraps && after_word && *text && *text != '\n') {
        text = after_word;
        x = x_after_word;
    }
    if (x < COLS)
        mvhline(y, x, ' ' | filler, COLS - x);
    return text;
}

static const char *next_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    return *end ? end + 1 : end;
}

static const char *text_of(struct st_buffer *buffer)
{
    if (!buffer->size)
        return "";
    buffer->text[buffer->size - 1] = '\0';
    return buffer->text;
}

/* Returns how many rows it took. */
static int draw_part(const struct screen *screen, const char *text, int y, int most, bool wraps)
{
    int row = 0;
    for (; *text && row < most; text = next_line(text)) {
        for (int wrap = 0; row < most && *text && *text != '\n' && wrap <= wraps * MOST_WRAPS;
             wrap++)
            text = draw_line(screen, y + row++, wrap ? INDENT : 0, text, false, wraps);
        if (wraps && *text && *text != '\n')
            mvaddstr(y + row - 1, ST_MIN(getcurx(stdscr), COLS - 4), " ...");
    }
    return row;
}

static void draw_body(struct screen *screen, int y, int height)
{
    size_t count = screen->page.line_count, rows = screen->body_height = ST_MAX(height, 1);
    screen->selected = ST_MIN(screen->selected, ST_MINUS_OR_0(count, 1));
    screen->scrolled =
        ST_MIN(ST_MIN(screen->scrolled, screen->selected), ST_MINUS_OR_0(count, rows));
    screen->scrolled = ST_MAX(screen->scrolled + rows, screen->selected + 1) - rows;
    const char *text = text_of(&screen->page.body);
    for (size_t line = 0; line < ST_MIN(count, screen->scrolled + rows);
         line++, text = next_line(text))
        if (line >= screen->scrolled)
            draw_line(screen, y + (int)(line - screen->scrolled), 0, text, line == screen->selected,
                      false);
}

static void draw_keys(const struct screen *screen)
{
    const struct st_top_view *view = screen->view;
    char line[400];
#define KEY(key) ST_BOLD " " key " " ST_ACCENT
    if (screen->is_typing)
        snprintf(line, sizeof line,
                 ST_BOLD " filter: " ST_PLAIN "%s_ " KEY("Enter") "keep " KEY("Esc") "clear",
                 view->filter);
    else
        snprintf(line, sizeof line,
                 KEY("q") "quit " KEY("s") "sort: %s " KEY("/") "filter%s%s " KEY(
                     "Space") "fold " KEY("Tab") "loop " KEY("r") "%s " KEY("p") "%s",
                 st_top_sort_names[view->sort], *view->filter ? ": " : "", view->filter,
                 view->shows_ranks ? "steps" : "ranks",
                 screen->is_paused ? ST_BAD "paused" : "pause");
    draw_line(screen, LINES - 1, 0, line, false, false);
}

/* The body has at least half of the room, if it needs it. The parts below it share the rest. */
static void draw(struct screen *screen)
{
    struct st_top_page *page = &screen->page;
    const char *parts[] = {text_of(&page->values), text_of(&page->findings),
                           text_of(&page->places)};
    int wanted[ST_COUNT(parts)], heights[ST_COUNT(parts)] = {0};
    for (size_t i = 0; i < ST_COUNT(parts); i++)
        wanted[i] = draw_part(screen, parts[i], 0, LINES, i > 0);
    erase();
    int y = draw_part(screen, text_of(&page->head), 0, LINES - 1, false), room = LINES - 1 - y;
    int left = room - (int)ST_MIN(page->line_count, (size_t)(room + 1) / 2);
    for (int before = -1; before != left;) {
        before = left;
        for (size_t i = ST_COUNT(parts); i-- > 0;) {
            int more = ST_MIN(heights[i] ? 1 : 2, wanted[i] - heights[i]);
            heights[i] += more <= left ? more : 0;
            left -= more <= left ? more : 0;
        }
    }
    for (size_t i = 0; i < ST_COUNT(parts); i++)
        room -= heights[i];
    draw_body(screen, y, room);
    int spare = room - (int)ST_MIN(page->line_count, (size_t)room);
    y += room - spare;
    for (size_t i = 0; i < ST_COUNT(parts); i++) {
        y += heights[i] && spare-- > 0;
        y += draw_part(screen, parts[i], y, heights[i], i > 0);
    }
    draw_keys(screen);
    refresh();
}

static void type(struct screen *screen, int key)
{
    char *filter = screen->view->filter;
    size_t length = strlen(filter);
    screen->is_typing = key != '\n' && key != KEY_ENTER && key != ESCAPE;
    if (key == ESCAPE) {
        length = 0;
    } else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
        while (length && (filter[--length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key < KEY_MIN && length + 1 < sizeof screen->view->filter) {
        filter[length++] = (char)key;
    }
    filter[length] = '\0';
}

static void change_loop(struct screen *screen, bool forwards)
{
    const struct steptrace_profile *profile = screen->reading.profile;
    if (!profile || !profile->loop_count)
        return;
    size_t place =
        st_top_chosen_loop(profile, screen->view) + (forwards ? 1 : profile->loop_count - 1);
    screen->view->loop = st_top_loop_key(profile->loops[place % profile->loop_count]);
    screen->selected = 0;
}

static void fold(struct screen *screen, int key)
{
    if (screen->selected >= screen->page.line_count)
        return;
    struct st_map *folded = &screen->view->folded;
    uint64_t line = screen->page.keys[screen->selected];
    st_map_put(folded, line, 0,
               key == KEY_LEFT || (key != KEY_RIGHT && st_map_get(folded, line, 0) != 1));
}

static bool scroll_by_key(struct screen *screen, int key)
{
    size_t *selected = &screen->selected;
    size_t rows = key == KEY_PPAGE || key == KEY_NPAGE ? screen->body_height
                  : key == KEY_HOME || key == KEY_END  ? screen->page.line_count
                                                       : 1;
    if (key == KEY_UP || key == 'k' || key == KEY_PPAGE || key == KEY_HOME)
        *selected -= ST_MIN(*selected, rows);
    else if (key == KEY_DOWN || key == 'j' || key == KEY_NPAGE || key == KEY_END)
        *selected += rows;
    else
        return false;
    return true;
}

static void press(struct screen *screen, int key)
{
    struct st_top_view *view = screen->view;
    if (screen->is_typing || key == ESCAPE)
        type(screen, key);
    else if (key == '/')
        screen->is_typing = true;
    else if (key == 's')
        view->sort = (view->sort + 1) % ST_TOP_SORTS;
    else if (key == 'r')
        view->shows_ranks = !view->shows_ranks;
    else if (key == 'p')
        screen->is_paused = !screen->is_paused;
    else if (key == '\t' || key == 'l' || key == KEY_BTAB)
        change_loop(screen, key != KEY_BTAB);
    else if (key == ' ' || key == '\n' || key == KEY_LEFT || key == KEY_RIGHT)
        fold(screen, key);
}

/* The selection stays on its step when the order changes. */
static bool compose(struct screen *screen)
{
    struct st_top_page *page = &screen->page;
    uint64_t key = screen->selected < page->line_count ? page->keys[screen->selected] : 0;
    screen->view->width = COLS;
    bool ok = st_top_compose(page, &screen->reading, screen->view);
    for (size_t line = 0; line < page->line_count; line++)
        screen->selected = page->keys[line] == key ? line : screen->selected;
    return ok;
}

static bool has_hung_up(void)
{
    struct pollfd input = {STDIN_FILENO, 0, 0};
    return poll(&input, 1, 0) > 0;
}

static bool run(struct screen *screen, double delay_s)
{
    for (uint64_t due_ns = 0;;) {
        uint64_t now_ns = st_system_ns(CLOCK_MONOTONIC), start_ns = now_ns;
        bool is_due = now_ns >= due_ns;
        if (is_due && !screen->is_paused)
            st_top_read(&screen->reading, screen->view->path);
        if (!compose(screen))
            return false;
        now_ns = st_system_ns(CLOCK_MONOTONIC);
        if (is_due)
            due_ns = start_ns +
                     ST_MAX((uint64_t)(delay_s * 1e9), TIME_PER_READING * (now_ns - start_ns));
        int key;
        do {
            draw(screen);
            now_ns = st_system_ns(CLOCK_MONOTONIC);
            timeout((int)((due_ns - ST_MIN(due_ns, now_ns)) / 1000000) + 1);
            key = getch();
        } while (!screen->is_typing && scroll_by_key(screen, key));
        if ((key == 'q' && !screen->is_typing) || (key == ERR && has_hung_up()))
            return true;
        press(screen, key);
    }
}

int st_top_show(struct st_top_view *view, double delay_s)
{
    setlocale(LC_CTYPE, "");
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal)
        return ST_NO_SCREEN;
    view->has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    struct screen screen = {.view = view};
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(50);
    curs_set(0);
    choose_inks(&screen);
    bool ok = run(&screen, delay_s);
    endwin();
    delscreen(terminal);
    st_top_page_free(&screen.page);
    st_top_reading_free(&screen.reading);
    return ok ? ST_EXIT_OK : st_complain("no memory to show the job");
}
