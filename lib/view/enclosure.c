#include "view/enclosure.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "profile/work.h"

/* A loop's time within steps of one name. Its entry with no name holds its time in all outer loops,
 * and heads the list of its others. */
struct st_enclosure {
    const char *step;
    long double ns;
    uint32_t next;
    uint32_t unvisited; /* in the head: its `loop` rows that have not been looked at yet */
    bool visited;       /* in the head: its own rows have been */
};

static struct st_enclosure *find(const struct st_enclosures *enclosures, const struct st_loop *loop,
                                 const char *step)
{
    uint32_t at = st_map_get(&enclosures->index, (uintptr_t)loop, (uintptr_t)step);
    return at == ST_NONE ? NULL : &enclosures->items[at];
}

static bool add(struct st_enclosures *enclosures, const struct st_loop *loop, const char *step,
                long double ns)
{
    if (!find(enclosures, loop, step)) {
        uint32_t at = enclosures->count;
        if (!ST_RESERVE(enclosures->items, enclosures->capacity, at + 1) ||
            !st_map_put(&enclosures->index, (uintptr_t)loop, (uintptr_t)step, at))
            return false;
        enclosures->items[enclosures->count++] = (struct st_enclosure){step, .next = ST_NONE};
        struct st_enclosure *head = find(enclosures, loop, NULL);
        enclosures->items[at].next = head->next;
        head->next = step ? at : ST_NONE;
    }
    find(enclosures, loop, step)->ns += ns;
    return true;
}

static long double enclosed_share(const struct st_enclosures *enclosures,
                                  const struct st_loop *loop, const char *step)
{
    const struct st_enclosure *within = find(enclosures, loop, step);
    if (!within || !within->ns)
        return 0;
    long double all = fmaxl(find(enclosures, loop, NULL)->ns, loop->rows[0].figures.call.sum);
    return fminl(within->ns / all, 1);
}

static bool is_outermost_of_its_name(const struct st_loop *loop, const struct st_row *row)
{
    for (uint32_t up = row->parent; up != ST_NONE; up = loop->rows[up].parent)
        if (loop->rows[up].name == row->name && loop->rows[up].kind == row->kind)
            return false;
    return true;
}

/* `inner` is within the steps above its row, and within whatever `outer` is within. */
static bool hand_down(struct st_enclosures *enclosures, const struct st_loop *outer,
                      const bool *outermost, const struct st_row *row, const struct st_loop *inner)
{
    long double ns = row->figures.call.sum;
    /* No more names than this can be open at once, and the bound keeps the time linear. */
    uint32_t at = find(enclosures, outer, NULL)->next;
    for (int i = 0; at != ST_NONE && i < ST_MAX_DEPTH; i++, at = enclosures->items[at].next) {
        const char *step = enclosures->items[at].step;
        if (!add(enclosures, inner, step, ns * enclosed_share(enclosures, outer, step)))
            return false;
    }
    for (uint32_t up = row->parent; up != 0; up = outer->rows[up].parent) {
        const char *step = outer->rows[up].name;
        if (outermost[up] &&
            !add(enclosures, inner, step, ns * (1 - enclosed_share(enclosures, outer, step))))
            return false;
    }
    return true;
}

static bool visit(struct st_enclosures *enclosures, const struct steptrace_profile *profile,
                  const struct st_loop *outer)
{
    find(enclosures, outer, NULL)->visited = true;
    bool *outermost = calloc(outer->row_count, sizeof *outermost);
    bool ok = outermost;
    for (size_t i = 1; ok && i < outer->row_count; i++) {
        const struct st_row *row = &outer->rows[i];
        const struct st_loop *inner = st_inner_loop(profile, row);
        outermost[i] = row->end > i + 1 && is_outermost_of_its_name(outer, row);
        if (inner) {
            find(enclosures, inner, NULL)->unvisited--;
            ok = hand_down(enclosures, outer, outermost, row, inner);
        }
    }
    free(outermost);
    return ok;
}

static bool add_heads(struct st_enclosures *enclosures, const struct steptrace_profile *profile)
{
    for (size_t i = 0; i < profile->loop_count; i++)
        if (!add(enclosures, profile->loops[i], NULL, 0))
            return false;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *outer = profile->loops[i];
        for (const struct st_row *row = outer->rows; row < outer->rows + outer->row_count; row++) {
            struct st_enclosure *head = find(enclosures, st_inner_loop(profile, row), NULL);
            if (head) {
                head->ns += row->figures.call.sum;
                head->unvisited++;
            }
        }
    }
    return true;
}

bool st_enclosures_find(struct st_enclosures *enclosures, const struct steptrace_profile *profile)
{
    if (!add_heads(enclosures, profile))
        return false;
    /* Outer loops go first. The last round takes loops that each ran inside the other. */
    size_t rounds = ST_MIN(profile->loop_count, ST_MAX_DEPTH);
    for (size_t round = 1; round <= rounds; round++) {
        for (size_t i = 0; i < profile->loop_count; i++) {
            const struct st_enclosure *head = &enclosures->items[i];
            if (!head->visited && (!head->unvisited || round == rounds) &&
                !visit(enclosures, profile, profile->loops[i]))
                return false;
        }
    }
    return true;
}

void st_enclosures_free(struct st_enclosures *enclosures)
{
    free(enclosures->items);
    st_map_free(&enclosures->index);
}

st_wide st_unenclosed_ns(const struct st_enclosures *enclosures, const struct st_loop *loop,
                         const struct st_row *row)
{
    if (!is_outermost_of_its_name(loop, row))
        return 0;
    long double share = row->kind == ST_KIND_STEP ? enclosed_share(enclosures, loop, row->name) : 0;
    return row->figures.call.sum - (st_wide)roundl(share * row->figures.call.sum);
}
