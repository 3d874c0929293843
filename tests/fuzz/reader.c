/* Loads any bytes as a profile. What loads must print in every format, merge, compare, and load
 * again from its own JSON. */
#include <cJSON.h>

#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct st_error error = {0};
    struct st_read_options options = {.unknowns = &(struct st_unknowns){0}};
    struct steptrace_profile *profile =
        st_read_profile_with((const char *)data, size, options, &error);
    need(profile || (error.code && error.message[0]), "refused without a message");
    if (profile) {
        print_all(profile, true);
        merge_twice(profile, ST_MERGE_RUNS);
        merge_twice(profile, ST_MERGE_RANKS);
    }
    st_profile_free(profile);
    return 0;
}

/* Picks one of all the tree's nodes, each as likely as any other. */
struct pick {
    cJSON *parent, *node;
    unsigned seen, seed;
};

static void visit(struct pick *pick, cJSON *parent)
{
    for (cJSON *node = parent->child; node; node = node->next) {
        if (rand_r(&pick->seed) % ++pick->seen == 0) {
            pick->parent = parent;
            pick->node = node;
        }
        visit(pick, node);
    }
}

static void mutate_node(struct pick *pick)
{
    static const double numbers[] = {0,      1,    2,      3,      0.5,    -1,     255,
                                     512,    1e9,  0x1p31, 0x1p32, 0x1p53, 0x1p62, 0x1p63,
                                     1.8e19, 1e30, 1e-300, 1e299,  -1e299, 1.7e308};
    static const char *const texts[] = {"",     "0",        "mark",      "loop",
                                        "step", "begin",    "end",       "set",
                                        "hms",  "measured", "\x1b\n\"<", "99999999999999999999999"};
    cJSON *node = pick->node;
    unsigned action = rand_r(&pick->seed) % 6, choice = rand_r(&pick->seed);
    if (action > 0 && cJSON_IsNumber(node))
        cJSON_SetNumberHelper(node, numbers[choice % ST_COUNT(numbers)]);
    else if (action > 0 && cJSON_IsString(node))
        cJSON_SetValuestring(node, texts[choice % ST_COUNT(texts)]);
    else if (action > 0 && cJSON_IsBool(node))
        node->type = cJSON_IsTrue(node) ? cJSON_False : cJSON_True;
    else if (action > 3)
        cJSON_AddItemToArray(pick->parent, cJSON_Duplicate(node, true));
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(pick->parent, node));
}

/* Changed bytes are seldom JSON, so most mutations change a node instead. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    cJSON *json = seed % 4 ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    struct pick pick = {.seed = seed};
    if (json)
        visit(&pick, json);
    if (pick.node)
        mutate_node(&pick);
    char *text = pick.node ? cJSON_PrintUnformatted(json) : NULL;
    cJSON_Delete(json);
    size_t length = text ? strlen(text) : SIZE_MAX;
    if (text && length < max_size)
        memcpy(data, text, length + 1);
    cJSON_free(text);
    return length < max_size ? length : LLVMFuzzerMutate(data, size, max_size);
}
