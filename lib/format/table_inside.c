#include "format/table_inside.h"

#include "base/array.h"
#include "text/number.h"
#include "view/function_view.h"
#include "view/ratios.h"

enum { FUNCTION_WIDTH = 50, MOST_FUNCTIONS = 12 };

bool st_table_functions(struct st_table *table)
{
    const struct st_column columns[] = {{"self time of", .left = true},
                                        {"in function", .left = true},
                                        {.title = table->per_iteration},
                                        {.title = "% of self"}};
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (uint32_t row = 0; row < table->loop->row_count; row++) {
        struct st_function_view view = st_view_functions(table->loop, &table->loop->rows[row]);
        for (size_t i = 0, shown = 0; i < ST_MIN(view.count, MOST_FUNCTIONS); i++) {
            const struct st_function_part *part = &view.parts[i];
            if (!part->is_notable)
                continue;
            if (shown++) {
                st_grid_row(&grid, ST_STYLE_PLAIN, 0);
                st_grid_skip(&grid, 1);
            } else {
                st_table_start_path(table, &grid, row);
            }
            st_grid_cell(&grid, part->name
                                    ? st_label(&table->labels, part->name, FUNCTION_WIDTH).text
                                    : "(" ST_OFF_CPU_NAME ")");
            st_table_duration(table, &grid, part->per_iteration_ns);
            st_grid_cell(&grid, st_percent_text(part->share).text);
        }
    }
    return st_table_grid(table, &grid);
}

bool st_table_ratios(struct st_table *table)
{
    struct st_column columns[1 + ST_RATIOS] = {{"counters of", .left = true}};
    for (size_t i = 0; i < ST_RATIOS; i++)
        columns[1 + i] = (struct st_column){st_counter_ratios[i].title, .optional = true};
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (uint32_t row = 0; row < table->loop->row_count; row++) {
        for (size_t i = 0, filled = 0; i < ST_RATIOS; i++) {
            double ratio =
                st_view_ratio(table->profile, &table->loop->rows[row], &st_counter_ratios[i]);
            if (isnan(ratio))
                continue;
            if (!filled)
                st_table_start_path(table, &grid, row);
            st_grid_skip(&grid, i - filled);
            st_grid_cell(&grid, st_ratio_text(&st_counter_ratios[i], ratio).text);
            filled = i + 1;
        }
    }
    return st_table_grid(table, &grid);
}
