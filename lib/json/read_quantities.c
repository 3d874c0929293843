/* The list of quantities, and a row's totals of them. */
#include "profile/merge.h"
#include "json/read_parts.h"

void st_read_quantities(const struct st_node *root)
{
    struct steptrace_profile *profile = root->reader->profile;
    struct st_node list = st_read_array(root, "quantities");
    ST_FOR_EACH (node, &list) {
        st_read_require(&node, "name");
        st_read_require(&node, "unit");
        const char *name = st_read_string(&node, "name"), *title = st_read_string(&node, "title");
        int unit = st_read_word(&node, "unit", st_quantity_unit_names, ST_QUANTITY_UNITS, -1, -1);
        if (!name || unit < 0)
            continue;
        uint32_t place = st_profile_find_quantity(profile, name);
        struct st_quantity quantity = {name, title ? title : name, unit,
                                       st_read_bool(&node, "estimated", false)};
        if (place != ST_NONE && (int)profile->quantities[place].unit != unit)
            st_read_fail(&node, "unit", "differs from that which \"%.100s\" has already", name);
        else if (!st_merge_quantity(profile, &quantity, &place))
            st_read_no_memory(&node);
    }
}

void st_read_amounts(const struct st_node *row, struct st_amounts *amounts)
{
    /* These come first: a script that was written for release 1.0 edits only them. */
    for (uint32_t fixed = 0; fixed < ST_FIXED_QUANTITIES; fixed++) {
        const char *key = st_fixed_quantities[fixed].name;
        if (st_read_has(row, key))
            st_amounts_add(amounts, fixed, st_read_amount(row, key, ST_MAX_TOTAL, 0));
    }
    struct st_node all = st_read_object(row, "quantities");
    ST_FOR_EACH (node, &all) {
        uint32_t place = st_profile_find_quantity(row->reader->profile, node.json->string);
        if (place == ST_NONE)
            st_read_note_unknown(&all, NULL, node.json->string);
        else if (!st_amounts_have(amounts, place) && st_read_has(&node, NULL) &&
                 st_read_has(&node, "total"))
            st_amounts_add(amounts, place, st_read_amount(&node, "total", ST_MAX_TOTAL, 0));
    }
}
