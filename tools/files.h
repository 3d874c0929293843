/* Input and output by file name, where "-" is standard input or output. These complain themselves.
 */
#ifndef ST_TOOLS_FILES_H
#define ST_TOOLS_FILES_H

#include "format/format.h"

/* For messages. */
const char *st_input_name(const char *path);

/* False if standard input is named more than once. */
bool st_check_inputs(char *const *paths, size_t count);

bool st_can_read_again(const char *path);

/* A profile that is to be saved again is loaded whole or not at all, with a warning for all that it
 * will lose. One that is to be shown may go without traces and history if memory is short. */
enum st_purpose { ST_TO_SHOW, ST_TO_SAVE, ST_TO_SAVE_AGAIN /* having warned before */ };

/* For the caller to free, or NULL. */
struct steptrace_profile *st_load(const char *path, enum st_purpose purpose);

/* To show, with only the loops of these names; all, if there are none. */
struct steptrace_profile *st_load_loops(const char *path, char *const *names, size_t count);

/* Colour is for a terminal alone. */
struct st_print_options st_options_for(const char *path);

/* Writes the text and frees it. A failure leaves an existing file as it was. Returns the exit
 * status. */
int st_deliver(struct st_buffer *report, const char *path);

/* The same for a whole report. */
int st_save(const struct st_format *format, const struct steptrace_profile *profile,
            const struct st_print_options *options, const char *path);

#endif
