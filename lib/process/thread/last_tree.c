#include "process/thread/last_tree.h"

#include <stdlib.h>

#include "process/shared/run_state.h"

/* Siblings go by `order`: a loop's rows by their numbers, then inner loops', and then values. */
enum { INNER_ORDER = ST_MAX_ROWS, VALUE_ORDER = 1 << 30 };

struct st_tree_node {
    steptrace_item item;
    uint32_t name, order;
    uint32_t parent, first_child, next_sibling; /* 0 for none */
    bool is_linked;
    uint64_t after_ran; /* one more than the tree's `ended` when it last ran */
};

static uint32_t node_of(struct st_last_tree *tree, uint64_t a, uint64_t b)
{
    uint32_t node = st_map_get(&tree->index, a, b);
    if (node != ST_NONE)
        return node;
    return tree->node_count < ST_MAX_ENTRIES &&
                   ST_RESERVE(tree->nodes, tree->node_capacity, tree->node_count + 1) &&
                   st_map_put(&tree->index, a, b, tree->node_count)
               ? tree->node_count++
               : ST_NONE;
}

static uint32_t row_node(struct st_last_tree *tree, uint32_t row)
{
    return tree->node_count || node_of(tree, ST_NONE, 0) == 0 ? node_of(tree, ST_NONE, row)
                                                              : ST_NONE;
}

static void link_node(struct st_last_tree *tree, uint32_t node, uint32_t parent, uint32_t order)
{
    struct st_tree_node *nodes = tree->nodes;
    uint32_t *link = &nodes[parent].first_child;
    while (*link && nodes[*link].order < order)
        link = &nodes[*link].next_sibling;
    nodes[node].is_linked = true;
    nodes[node].parent = parent;
    nodes[node].order = order;
    nodes[node].next_sibling = *link;
    *link = node;
}

static bool has_run(const struct st_last_tree *tree, uint32_t node)
{
    return tree->nodes[node].after_ran == tree->ended + 1;
}

/* Its figures start from 0 in each iteration. */
static steptrace_item *touch(struct st_last_tree *tree, uint32_t node)
{
    steptrace_item *item = &tree->nodes[node].item;
    if (!has_run(tree, node))
        *item = (steptrace_item){.name = item->name, .kind = item->kind};
    tree->nodes[node].after_ran = tree->ended + 1;
    return item;
}

static uint32_t named_node(struct st_last_tree *tree, uint32_t parent, uint32_t name,
                           const steptrace_item *like)
{
    uint32_t node = node_of(tree, parent, (uint64_t)like->kind << 32 | name);
    if (node != ST_NONE && !tree->nodes[node].is_linked) {
        tree->nodes[node].item = *like;
        tree->nodes[node].name = name;
        link_node(tree, node, parent,
                  node + (like->kind == STEPTRACE_ITEM_VALUE ? VALUE_ORDER : INNER_ORDER));
    }
    return node;
}

/* A worker's row may have ancestors that did not run on this thread. */
static uint32_t place_row(struct st_last_tree *tree, const struct st_loop_state *loop_state,
                          uint32_t row)
{
    static const uint32_t kinds[ST_KINDS] = {[ST_KIND_ITERATION] = STEPTRACE_ITEM_LOOP,
                                             [ST_KIND_STEP] = STEPTRACE_ITEM_STEP,
                                             [ST_KIND_MARK] = STEPTRACE_ITEM_MARK,
                                             [ST_KIND_LOOP] = STEPTRACE_ITEM_LOOP};
    const struct st_loop_state_row *from = &loop_state->rows[row];
    uint32_t node = row_node(tree, row);
    if (node == ST_NONE || tree->nodes[node].is_linked)
        return node;
    uint32_t parent = row ? place_row(tree, loop_state, from->parent) : 0;
    if (parent == ST_NONE)
        return ST_NONE;
    tree->nodes[node].name = from->name;
    tree->nodes[node].item.name = st_run_state_loop_name(loop_state->run_state, from->name);
    tree->nodes[node].item.kind = kinds[from->kind];
    tree->nodes[node].is_linked = true;
    if (row)
        link_node(tree, node, parent, row);
    return node;
}

static bool add_rows(struct st_last_tree *tree, const struct st_loop_state *loop_state,
                     const struct st_iteration_sums *sums)
{
    ST_FOR_EACH_LISTED (row_sums, sums) {
        uint32_t node = place_row(tree, loop_state, row_sums->begin.row);
        if (node == ST_NONE)
            return false;
        steptrace_item *item = touch(tree, node);
        /* An inner loop has told of its iterations, and of the time outside their steps. */
        item->self_ns = item->calls ? item->self_ns : row_sums->self_ns;
        item->calls = st_row_sums_open_calls(row_sums);
        item->ns = row_sums->ns;
        while (node && !has_run(tree, node = tree->nodes[node].parent))
            touch(tree, node);
    }
    return true;
}

static bool add_values(struct st_last_tree *tree, const struct st_loop_state *loop_state,
                       const struct st_iteration_sums *sums)
{
    for (size_t i = 0; i < sums->values.count; i++) {
        uint32_t name = loop_state->values[sums->values.items[i]].name;
        struct st_value_samples samples = sums->samples[sums->values.items[i]];
        uint32_t node =
            named_node(tree, 0, name,
                       &(steptrace_item){st_run_state_loop_name(loop_state->run_state, name),
                                         .kind = STEPTRACE_ITEM_VALUE});
        if (node == ST_NONE)
            return false;
        steptrace_item *item = touch(tree, node);
        item->value = samples.has_latest ? samples.latest : samples.head;
        st_value_samples_finish(&samples);
        item->calls = samples.finite.count + samples.non_finite;
        item->sum = st_value_samples_sum(&samples);
    }
    return true;
}

static void list_items(struct st_last_tree *tree)
{
    const struct st_tree_node *nodes = tree->nodes;
    uint32_t node = 0, depth = 0;
    do {
        if (has_run(tree, node)) {
            tree->names[tree->item_count] = nodes[node].name;
            tree->items[tree->item_count] = nodes[node].item;
            tree->items[tree->item_count++].depth = depth;
        }
        if (has_run(tree, node) && nodes[node].first_child) {
            node = nodes[node].first_child;
            depth++;
            continue;
        }
        for (; node && !nodes[node].next_sibling; depth--)
            node = nodes[node].parent;
        node = nodes[node].next_sibling;
    } while (node);
}

bool st_last_tree_end(struct st_last_tree *tree, const struct st_loop_state *loop_state,
                      const struct st_iteration_sums *sums, uint64_t iteration)
{
    bool whole = row_node(tree, 0) == 0 && add_rows(tree, loop_state, sums) &&
                 add_values(tree, loop_state, sums) &&
                 ST_RESERVE(tree->items, tree->item_capacity, tree->node_count) &&
                 ST_RESERVE(tree->names, tree->name_capacity, tree->node_count);
    tree->item_count = 0;
    tree->iteration = iteration;
    if (whole && !tree->is_partial)
        list_items(tree);
    st_last_tree_abandon(tree);
    return whole;
}

bool st_last_tree_add_inner(struct st_last_tree *outer, uint32_t row,
                            const struct st_last_tree *inner)
{
    uint32_t node = row_node(outer, row);
    for (size_t i = 0; node != ST_NONE && i < inner->item_count; i++) {
        const steptrace_item *from = &inner->items[i];
        for (uint32_t depth = i ? from[-1].depth + 1 : 0; depth > from->depth; depth--)
            node = outer->nodes[node].parent;
        if (i && (node = named_node(outer, node, inner->names[i], from)) == ST_NONE)
            break;
        steptrace_item *item = touch(outer, node);
        item->calls += from->calls;
        item->ns += from->ns;
        item->self_ns += from->self_ns;
        item->sum += from->sum;
        item->value = from->value;
    }
    return node != ST_NONE;
}

void st_last_tree_free(struct st_last_tree *tree)
{
    if (!tree)
        return;
    st_map_free(&tree->index);
    free(tree->nodes);
    free(tree->items);
    free(tree->names);
    free(tree);
}
