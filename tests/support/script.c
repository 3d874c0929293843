#include "support/script.h"

#include <stdlib.h>

#include "support/test.h"

_Thread_local uint64_t script_now;

static cJSON *results;

static void free_results(void)
{
    cJSON_Delete(results);
}

static const cJSON *keep(cJSON *result)
{
    if (!results) {
        results = cJSON_CreateArray();
        atexit(free_results);
    }
    cJSON_AddItemToArray(results, result);
    return result;
}

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return script_now;
}

void script_start(int warmup)
{
    char number[16];
    snprintf(number, sizeof number, "%d", warmup);
    ck_assert_int_eq(steptrace_configure("output", "none"), 0);
    ck_assert_int_eq(steptrace_configure("warmup", number), 0);
    steptrace_set_clock(read_clock, NULL);
}

void script_step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    script_now += ns;
    steptrace_end(name);
}

const char *script_report(const char *format)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    ck_assert_msg(steptrace_write(format, out) == 0, "%s", steptrace_error());
    fclose(out);
    const cJSON *kept = keep(cJSON_CreateString(text));
    free(text);
    return kept->valuestring;
}

const cJSON *json_parse(const char *text)
{
    cJSON *json = cJSON_ParseWithOpts(text, NULL, 1);
    ck_assert_msg(json != NULL, "not JSON: %.2000s", text);
    return keep(json);
}

const cJSON *script_json(void)
{
    return json_parse(script_report("json"));
}

static const cJSON *child(const cJSON *json, const char *word)
{
    if (!cJSON_IsArray(json))
        return cJSON_GetObjectItemCaseSensitive(json, word);
    if (!word[strspn(word, "0123456789")])
        return cJSON_GetArrayItem(json, (int)strtol(word, NULL, 10));
    for (const cJSON *item = json->child; item; item = item->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "name"));
        if (name && strcmp(name, word) == 0)
            return item;
    }
    return NULL;
}

const cJSON *json_find(const cJSON *json, const char *path)
{
    char *words = strdup(path), *rest = NULL;
    for (char *word = strtok_r(words, "/", &rest); json && word; word = strtok_r(NULL, "/", &rest))
        json = child(json, word);
    free(words);
    return json;
}

const cJSON *json_at(const cJSON *json, const char *path)
{
    json = json_find(json, path);
    ck_assert_msg(json != NULL, "the JSON has no %s", path);
    return json;
}

double json_number(const cJSON *json, const char *path)
{
    json = json_at(json, path);
    ck_assert_msg(cJSON_IsNumber(json), "%s is not a number", path);
    return json->valuedouble;
}

const char *json_string(const cJSON *json, const char *path)
{
    json = json_at(json, path);
    ck_assert_msg(cJSON_IsString(json), "%s is not a string", path);
    return json->valuestring;
}

int json_count(const cJSON *json, const char *path)
{
    return cJSON_GetArraySize(json_at(json, path));
}
