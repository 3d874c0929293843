/* The tree of a thread's last iteration of one loop, with the loops that ran inside it. It is kept
 * only once the program has asked for it. */
#ifndef ST_PROCESS_THREAD_LAST_TREE_H
#define ST_PROCESS_THREAD_LAST_TREE_H

#include "process/shared/state.h"

struct st_last_tree {
    struct st_tree_node *nodes; /* the root first; they outlast the iteration in which they ran */
    size_t node_count, node_capacity;
    struct st_map index;
    uint64_t ended;  /* iterations so far, which tells the nodes of the open one */
    bool is_partial; /* it began in the midst of the open one */

    steptrace_item *items; /* depth-first */
    size_t item_count, item_capacity;
    uint32_t *names; /* beside them */
    size_t name_capacity;
    uint64_t iteration;
};

/* Makes the items from an iteration that is ending. The caller holds the loop's lock. These two are
 * false without memory. */
bool st_last_tree_end(struct st_last_tree *tree, const struct st_loop_state *loop_state,
                      const struct st_iteration_sums *sums, uint64_t iteration);

/* Adds those items to the open iteration of the loop around it, beneath the row of its call. */
bool st_last_tree_add_inner(struct st_last_tree *outer, uint32_t row,
                            const struct st_last_tree *inner);

/* The open iteration will never end. */
static inline void st_last_tree_abandon(struct st_last_tree *tree)
{
    tree->ended++;
    tree->is_partial = false;
}

void st_last_tree_free(struct st_last_tree *tree);

#endif
