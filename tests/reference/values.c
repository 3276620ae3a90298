#include "reference/values.h"

#include "util/intern.h"

static HgIntern *get_value_table(void)
{
    static HgIntern *table;
    if (table == NULL) {
        table = hg_intern_new(hg_arena_new(NULL), sizeof(RefValueNode));
        hg_intern(table, &(RefValueNode){.kind = REF_KIND_OPTION}, sizeof(RefValueNode));
    }
    return table;
}

const RefValueNode *ref_get_node(RefValue value)
{
    return (const RefValueNode *)hg_intern_get_key(get_value_table(), (HgIndex)value);
}

void ref_append_item(RefValueNode *node, RefValue item)
{
    g_assert(node->count < REF_MAX_ITEMS);
    node->items[node->count++] = item;
}

bool ref_has_item(const RefValueNode *node, RefValue item)
{
    for (int i = 0; i < node->count; i++)
        if (node->items[i] == item)
            return true;
    return false;
}

/* The later set has the least element on which they differ. */
static int compare_sets(const RefValueNode *left, const RefValueNode *right)
{
    int i = 0;
    while (i < left->count && i < right->count && left->items[i] == right->items[i])
        i++;
    if (i == left->count || i == right->count)
        return left->count - right->count;
    return ref_compare_values(right->items[i], left->items[i]);
}

int ref_compare_values(RefValue left, RefValue right)
{
    if (left == REF_NONE_VALUE || right == REF_NONE_VALUE)
        return (left != REF_NONE_VALUE) - (right != REF_NONE_VALUE);
    const RefValueNode *a = ref_get_node(left), *b = ref_get_node(right);
    if (a->kind == REF_KIND_SET)
        return compare_sets(a, b);
    int order = a->kind == REF_KIND_SCALAR ? a->scalar - b->scalar : a->count - b->count;
    for (int i = 0; order == 0 && i < a->count; i++)
        order = ref_compare_values(a->items[i], b->items[i]);
    return order;
}

static int compare_entries(const void *left, const void *right)
{
    return ref_compare_values(*(const RefValue *)left, *(const RefValue *)right);
}

RefValue ref_intern_value(RefValueNode node)
{
    RefValueNode canonical = {.kind = node.kind, .scalar = node.scalar};
    if (node.kind == REF_KIND_SET)
        qsort(node.items, (size_t)node.count, sizeof(RefValue), compare_entries);
    for (int i = 0; i < node.count; i++)
        if (node.kind != REF_KIND_SET || !ref_has_item(&canonical, node.items[i]))
            ref_append_item(&canonical, node.items[i]);
    return (RefValue)hg_intern(get_value_table(), &canonical, sizeof canonical);
}

RefValue ref_make_scalar(int scalar)
{
    static RefValue cache[REF_MAX_CARDINALITY];
    RefValue *cached = &cache[(unsigned)scalar % REF_MAX_CARDINALITY];
    if (*cached == REF_NONE_VALUE || ref_get_node(*cached)->scalar != scalar)
        *cached = ref_intern_value((RefValueNode){.kind = REF_KIND_SCALAR, .scalar = scalar});
    return *cached;
}

/* False if `type` is full. */
static bool add_value(RefType *type, RefValue value)
{
    if (type->cardinality == REF_MAX_CARDINALITY)
        return false;
    type->values[type->cardinality++] = value;
    return true;
}

/* Adds each record, set or sequence of `type` whose items start with those of `prefix`. */
static bool add_extensions(RefType *type, RefValueNode prefix)
{
    const bool is_record = type->kind == REF_KIND_RECORD, is_set = type->kind == REF_KIND_SET;
    const bool is_full = !is_set && prefix.count == (is_record ? REF_RECORD_FIELDS : type->capacity);
    if ((is_full || !is_record) && !add_value(type, ref_intern_value(prefix)))
        return false;
    if (is_full)
        return true;
    const RefType *part = ref_get_item_type(type, prefix.count);
    const int first =
        is_set && prefix.count > 0 ? ref_find_rank(part, prefix.items[prefix.count - 1]) + 1 : 0;
    for (int rank = first; rank < part->cardinality; rank++) {
        RefValueNode longer = prefix;
        ref_append_item(&longer, part->values[rank]);
        if (!add_extensions(type, longer))
            return false;
    }
    return true;
}

const RefType *ref_type_new(HgArena *arena, RefType prototype)
{
    RefType *type = HG_COPY(arena, RefType, &prototype, 1);
    bool fits = true;
    if (type->kind == REF_KIND_SCALAR) {
        for (int scalar = type->low; scalar <= type->high; scalar++)
            fits &= add_value(type, ref_make_scalar(scalar));
    } else if (type->kind == REF_KIND_OPTION) {
        add_value(type, REF_NONE_VALUE);
        for (int rank = 0; rank < type->parts[0]->cardinality; rank++)
            fits &= add_value(type, type->parts[0]->values[rank]);
    } else if (type->kind == REF_KIND_SET && type->parts[0]->cardinality > REF_MAX_ITEMS) {
        fits = false;
    } else {
        fits = add_extensions(type, (RefValueNode){.kind = type->kind});
    }
    qsort(type->values, (size_t)type->cardinality, sizeof(RefValue), compare_entries);
    return fits ? type : NULL;
}

int ref_find_rank(const RefType *type, RefValue value)
{
    for (int rank = 0; rank < type->cardinality; rank++)
        if (type->values[rank] == value)
            return rank;
    return -1;
}

bool ref_has_symmetric_part(const RefType *type)
{
    return type != NULL && (type->sort == REF_SYMMETRIC || ref_has_symmetric_part(type->parts[0]) ||
                            ref_has_symmetric_part(type->parts[1]));
}

void ref_print_scalar(GString *out, RefSort sort, int value)
{
    static const char *const colours[] = {"red", "green", "blue"};
    if (sort == REF_BOOL)
        g_string_append(out, value ? "true" : "false");
    else if (sort == REF_COLOUR)
        g_string_append(out, colours[value]);
    else
        g_string_append_printf(out, "%d", value);
}

void ref_print_value(GString *out, const RefType *type, RefValue value)
{
    const RefValueNode *node = ref_get_node(value);
    type = ref_strip_option(type);
    if (value == REF_NONE_VALUE) {
        g_string_append(out, "none");
        return;
    }
    if (node->kind == REF_KIND_SCALAR) {
        ref_print_scalar(out, type->sort, node->scalar);
        return;
    }
    if (node->kind == REF_KIND_RECORD)
        g_string_append_printf(out, "T%d", type->number);
    g_string_append_c(out, node->kind == REF_KIND_SEQUENCE ? '[' : '{');
    for (int i = 0; i < node->count; i++) {
        g_string_append(out, i > 0 ? ", " : "");
        if (node->kind == REF_KIND_RECORD)
            g_string_append_printf(out, "f%d: ", i);
        ref_print_value(out, ref_get_item_type(type, i), node->items[i]);
    }
    g_string_append_c(out, node->kind == REF_KIND_SEQUENCE ? ']' : '}');
}

void ref_print_type(GString *out, const RefType *type)
{
    g_string_append_printf(out, "type T%d = ", type->number);
    if (type->kind == REF_KIND_OPTION)
        g_string_append_printf(out, "T%d?", type->parts[0]->number);
    else if (type->kind == REF_KIND_RECORD)
        g_string_append_printf(out, "{f0: T%d, f1: T%d}", type->parts[0]->number, type->parts[1]->number);
    else if (type->kind == REF_KIND_SET)
        g_string_append_printf(out, "set of T%d", type->parts[0]->number);
    else if (type->kind == REF_KIND_SEQUENCE)
        g_string_append_printf(out, "seq(%d) of T%d", type->capacity, type->parts[0]->number);
    else if (type->sort == REF_BOOL || type->sort == REF_COLOUR)
        g_string_append(out, type->sort == REF_BOOL ? "bool" : "Colour");
    else if (type->sort == REF_SYMMETRIC)
        g_string_append(out, "symmetric 0..N-1");
    else
        g_string_append_printf(out, "%d..%d", type->low, type->high);
    g_string_append_printf(out, "; def cast%d(x: T%d) = x;\n", type->number, type->number);
}
