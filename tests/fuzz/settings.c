/* The settings' readers on any text. The input is a key, a line break and a value. */
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>

#include "settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Paths are only spelt out, never opened: the fuzzer would write all over the disk. */
static void name_files(struct st_output_list *list)
{
    struct st_file_owner owner = {"host", .pid = 12, .rank = 3, .one_of_many = true};
    st_output_list_anchor(list, "/launch");
    for (size_t i = 0; i < list->count; i++) {
        char *path = list->items[i].pattern ? st_output_path(&list->items[i], &owner) : NULL;
        if (path && path[0] != '/')
            abort();
        free(path);
    }
}

static void read_value(const struct st_setting *setting, const char *value)
{
    struct st_settings settings = {0};
    struct st_error error = {0};
    if (st_setting_read(setting, setting->key, value, &settings, &error) == 0) {
        if (setting->kind->is_by_loop)
            st_by_loop_meet(st_setting_field(setting, &settings), "animate");
        name_files(&settings.output);
        st_setting_release(setting, &settings);
    } else if (!strstr(error.message, setting->key) || strchr(error.message, '\n')) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *key = calloc(1, size + 2);
    memcpy(key, data, size);
    size_t length = strcspn(key, "\n");
    struct st_error error;
    st_setting_find(key, length, &error);
    for (size_t i = 0; i < ST_SETTINGS; i++)
        read_value(&st_setting_table[i], key + length + 1);
    free(key);
    return 0;
}
