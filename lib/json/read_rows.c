/* Builds a loop's tree from its `steps`, which may have been filtered or sorted. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "json/read_parts.h"

/* One element of `steps`. */
struct entry {
    struct st_node node; /* for its place alone */
    uint64_t id, parent_id;
    const char *name;
    enum st_kind kind;
    struct entry *parent;
    struct entry *waiting; /* the child that needs this entry's row */
    uint32_t row;
    bool has_self;
};

struct tree {
    struct st_loop *loop;
    struct entry *entries, *root;
    size_t count, capacity;
    struct st_map by_id;
};

#define NO_PARENT UINT64_MAX

/* A row of a later release's kind stays as a step, so that its time and its children do. Its kind
 * goes into its name, as in "halo (wait)", to tell it from a real step. */
static void load_kind(struct entry *entry, const struct st_node *node)
{
    bool is_root = entry->parent_id == NO_PARENT;
    entry->kind = st_read_word(node, "kind", st_kind_names, ST_KINDS,
                               is_root ? ST_KIND_ITERATION : ST_KIND_STEP, ST_KINDS);
    if (entry->kind != ST_KINDS || !entry->name)
        return;
    struct st_buffer text = {0};
    st_putf(&text, "%s (%s)", entry->name, st_read_raw_string(node, "kind"));
    char *name = st_buffer_take(&text, NULL);
    entry->kind = ST_KIND_STEP;
    entry->name = name ? st_profile_string(node->reader->profile, name) : NULL;
    if (!entry->name)
        st_read_no_memory(node);
    free(name);
}

static struct entry load_entry(const struct st_node *node, uint64_t id)
{
    struct entry entry = {.node = *node, .id = id, .row = ST_NONE};
    entry.node.json = NULL;
    entry.parent_id = st_read_integer(node, "parent", ST_MAX_COUNT, NO_PARENT);
    entry.name = entry.parent_id == NO_PARENT ? NULL : st_read_string(node, "name");
    entry.has_self = st_read_has(node, "self_ns");
    load_kind(&entry, node);
    return entry;
}

static void list_entry(struct tree *tree, const struct st_node *node)
{
    uint64_t id = st_read_integer(node, "id", ST_MAX_COUNT, node->index);
    if (st_map_get(&tree->by_id, id, 0) != ST_NONE)
        st_read_fail(node, "id", "is %" PRIu64 ", like that of an earlier row", id);
    else if (!ST_RESERVE(tree->entries, tree->capacity, tree->count + 1) ||
             !st_map_put(&tree->by_id, id, 0, tree->count))
        st_read_no_memory(node);
    else
        tree->entries[tree->count++] = load_entry(node, id);
}

static void link_entry(struct tree *tree, struct entry *entry)
{
    const struct st_node *node = &entry->node;
    if (entry->parent_id != NO_PARENT) {
        uint32_t at = st_map_get(&tree->by_id, entry->parent_id, 0);
        if (at == ST_NONE)
            st_read_fail(node, "parent", "is %" PRIu64 ", and no row has that id",
                         entry->parent_id);
        else
            entry->parent = &tree->entries[at];
    } else if (tree->root) {
        st_read_fail(node, "parent", "is missing, and the loop has its root already");
    } else {
        tree->root = entry;
        entry->row = 0;
        if (entry->kind != ST_KIND_ITERATION)
            st_read_fail(node, "kind", "must be \"iteration\" in a row with no parent");
    }
}

static bool add_row(struct st_loop *loop, struct entry *entry)
{
    const struct st_node *node = &entry->node;
    uint32_t parent = entry->parent->row;
    const char *name = entry->name;
    enum st_kind kind = entry->kind;
    if (!name)
        return st_read_fail(node, "name", "is missing");
    if (kind == ST_KIND_ITERATION)
        return st_read_fail(node, "kind", "is \"iteration\" in a row that has a parent");
    if (loop->rows[parent].kind == ST_KIND_MARK)
        return st_read_fail(node, "parent", "is a mark, which cannot hold rows");
    if (loop->rows[parent].depth == ST_MAX_DEPTH)
        return st_read_fail(node, NULL, "is nested more than %d deep", ST_MAX_DEPTH);
    if (st_loop_find_row(loop, parent, kind, name) != ST_NONE)
        return st_read_fail(node, NULL, "repeats the row \"%.100s\" under one parent", name);
    entry->row = st_loop_row(loop, parent, kind, name);
    return entry->row != ST_NONE || st_read_no_memory(node);
}

/* Climbs to the nearest ancestor that has a row, then adds rows on the way back down. */
static void add_with_ancestors(struct st_loop *loop, struct entry *entry)
{
    struct entry *at = entry;
    for (; at->row == ST_NONE; at = at->parent) {
        if (at->parent->row == ST_NONE && (at->parent->waiting || at->parent == entry)) {
            st_read_fail(&at->node, "parent", "makes a cycle: the row is its own ancestor");
            return;
        }
        at->parent->waiting = at;
    }
    while (at != entry && add_row(loop, at->waiting))
        at = at->waiting;
}

/* For a file without `self_ns`, whose rows start with their total. */
static void take_from_parent(struct st_loop *loop, const struct entry *entry)
{
    st_wide *self = &loop->rows[entry->parent->row].figures.self_ns;
    *self -= ST_MIN(*self, st_ns_within_parent(&loop->rows[entry->row].figures));
}

static void load_all_figures(const struct tree *tree, const struct st_node *steps,
                             struct st_map *ids)
{
    struct st_loop *loop = tree->loop;
    const struct entry *end = tree->entries + tree->count;
    ST_FOR_EACH (node, steps) {
        if (node.index == tree->root->node.index) {
            st_read_figures(&node, loop, &loop->rows[0]);
            break;
        }
    }
    ST_FOR_EACH (node, steps) {
        const struct entry *entry = &tree->entries[node.index];
        if (entry->parent)
            st_read_figures(&node, loop, &loop->rows[entry->row]);
        if (!st_map_put(ids, entry->id, 0, entry->row))
            st_read_no_memory(steps);
    }
    for (const struct entry *entry = tree->entries; entry < end; entry++)
        if (entry->parent && !entry->parent->has_self)
            take_from_parent(loop, entry);
}

void st_read_rows(const struct st_node *node, struct st_loop *loop, struct st_map *ids)
{
    struct tree tree = {.loop = loop};
    st_read_require(node, "steps");
    struct st_node steps = st_read_array(node, "steps");
    ST_FOR_EACH (element, &steps)
        list_entry(&tree, &element);
    for (size_t i = 0; i < tree.count && st_read_ok(node); i++)
        link_entry(&tree, &tree.entries[i]);
    for (size_t i = 0; i < tree.count && st_read_ok(node); i++)
        add_with_ancestors(loop, &tree.entries[i]);
    if (!tree.root)
        st_read_fail(&steps, NULL, "is empty: a loop has at least the row of its iteration");
    else if (st_read_ok(node))
        load_all_figures(&tree, &steps, ids);
    free(tree.entries);
    st_map_free(&tree.by_id);
}
