/* Sentences within the table. */
#include <string.h>

#include "format/table.h"

enum { HANGING_INDENT = 4 };

static void write_wrapped(struct st_buffer *out, char *text)
{
    size_t column = 0;
    for (char *word; (word = strsep(&text, " "));) {
        size_t width = st_text_width(word);
        if (column > HANGING_INDENT && column + width > ST_TABLE_WIDTH) {
            st_putf(out, "\n%*s", HANGING_INDENT, "");
            column = HANGING_INDENT;
        } else if (column) {
            st_put_char(out, ' ');
        }
        st_put(out, word);
        column += width + 1;
    }
}

void st_table_paragraph(struct st_table *table, enum st_style style)
{
    struct st_buffer *prose = &table->prose;
    st_put_char(prose, '\0');
    if (prose->failed)
        return;
    st_style_begin(table->out, style, table->options->colour);
    write_wrapped(table->out, prose->text);
    st_style_end(table->out, style, table->options->colour);
    st_put_char(table->out, '\n');
    prose->size = 0;
}
