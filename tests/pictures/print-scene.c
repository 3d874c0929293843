/* Prints a scripted run for the tests that hand it to other programs. */
#include "format/format.h"
#include "pictures/scenes.h"

int main(int argc, char **argv)
{
    if (argc == 1) {
        for (const char *const *name = scene_names; *name; name++)
            puts(*name);
        return 0;
    }
    struct st_error error = {.message = "usage: print-scene [SCENE FORMAT]"};
    const struct st_format *format = argc == 3 ? st_format_by_name(argv[2], &error) : NULL;
    struct steptrace_profile *profile = format ? scene_play(argv[1]) : NULL;
    bool printed = profile && st_format_write(format, stdout, profile,
                                              &(struct st_print_options){0}, &error) == 0;
    if (!printed)
        fprintf(stderr, "%s\n", error.message);
    st_profile_free(profile);
    return printed ? 0 : 2;
}
