/* Sentences within the table. */
#include <string.h>

#include "format/table.h"

enum { HANGING_INDENT = 4 };

static void write_wrapped(FILE *out, char *text)
{
    size_t column = 0;
    for (char *word; (word = strsep(&text, " "));) {
        size_t width = st_text_width(word);
        if (column > HANGING_INDENT && column + width > ST_TABLE_WIDTH) {
            fprintf(out, "\n%*s", HANGING_INDENT, "");
            column = HANGING_INDENT;
        } else if (column) {
            fputc(' ', out);
        }
        fputs(word, out);
        column += width + 1;
    }
}

void st_table_paragraph(struct st_table *table, enum st_style style)
{
    struct st_memory_stream *prose = &table->prose;
    fputc('\0', prose->file);
    if (fflush(prose->file) != 0 || prose->failed)
        return;
    st_style_begin(table->out, style, table->options);
    write_wrapped(table->out, prose->text);
    st_style_end(table->out, style, table->options);
    fputc('\n', table->out);
    prose->size = 0;
}
