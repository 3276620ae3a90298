/* Sets and sequences whose contents depend on the state. */
#include "ir/instantiate/lowered_value.h"

void hg_append_candidate(HgInstantiator *self, HgSetBuilder *builder, const HgLoweredValue *item,
                         const HgExpr *membership)
{
    hg_count_terms(&self->terms, 1);
    if (hg_expr_is_const(membership, false))
        return;
    HG_PUSH(self->scratch, builder->items, item);
    HG_PUSH(self->scratch, builder->memberships, membership);
}

const HgLoweredValue *hg_finish_set(HgInstantiator *self, const HgSetBuilder *builder, const HgExpr *check)
{
    return hg_copy_value(self, &(HgLoweredValue){.kind = HG_VALUE_SET,
                                                 .scalar = hg_make_const(self, 0),
                                                 .items = builder->items.at,
                                                 .item_count = (uint32_t)builder->items.count,
                                                 .memberships = builder->memberships.at,
                                                 .check = check});
}

/* NULL for `none`. */
static const HgLoweredValue *get_constant_payload(const HgLoweredValue *value)
{
    return value->kind != HG_VALUE_OPTION ? value : value->scalar->value ? value->items[0] : NULL;
}

int hg_order_constants(const HgLoweredValue *left, const HgLoweredValue *right)
{
    left = get_constant_payload(left);
    right = get_constant_payload(right);
    if (left == NULL || right == NULL)
        return (left != NULL) - (right != NULL);
    if (left->scalar->value != right->scalar->value)
        return left->scalar->value < right->scalar->value ? -1 : 1;
    for (uint32_t i = 0; i < MIN(left->item_count, right->item_count); i++) {
        const int order = hg_order_constants(left->items[i], right->items[i]);
        /* Of two sets, the one with the smaller element has the first true leaf. */
        if (order != 0)
            return left->kind == HG_VALUE_SET ? -order : order;
    }
    return (left->item_count > right->item_count) - (left->item_count < right->item_count);
}

bool hg_advance_merge(HgInstantiator *self, HgSetMerge *merge)
{
    const HgLoweredValue *left = merge->left, *right = merge->right;
    const bool has_left = merge->left_index < left->item_count,
               has_right = merge->right_index < right->item_count;
    if (!has_left && !has_right)
        return false;
    const int order = has_left && has_right ? hg_order_constants(left->items[merge->left_index],
                                                                 right->items[merge->right_index])
                                            : has_right - has_left;
    merge->item = order <= 0 ? left->items[merge->left_index] : right->items[merge->right_index];
    merge->left_membership = order <= 0 ? left->memberships[merge->left_index++] : hg_make_const(self, false);
    merge->right_membership =
        order >= 0 ? right->memberships[merge->right_index++] : hg_make_const(self, false);
    return true;
}

const HgLoweredValue *hg_combine_sets(HgInstantiator *self, HgIrExprKind kind, const HgLoweredValue *left,
                                      const HgLoweredValue *right)
{
    HgSetBuilder builder = {0};
    for (HgSetMerge merge = {.left = left, .right = right}; hg_advance_merge(self, &merge);) {
        const HgExpr *in_right =
            kind == HG_IR_DIFFERENCE ? hg_make_not(self, merge.right_membership) : merge.right_membership;
        hg_append_candidate(self, &builder, merge.item,
                            kind == HG_IR_UNION ? hg_make_or(self, merge.left_membership, in_right)
                                                : hg_make_and(self, merge.left_membership, in_right));
    }
    return hg_finish_set(self, &builder, hg_make_and(self, left->check, right->check));
}

/* The enumeration of the constants that one value can equal. Its parts are its items, or for a set the
 * memberships. */
typedef struct {
    HgInstantiator *instantiator;
    const HgLoweredValue *original;
    HgLoweredValue prototype;
    const HgLoweredValue **singletons; /* for each part */
    const HgLoweredValue **chosen;     /* likewise */
    HgSetBuilder result;
} Expansion;

static const HgLoweredValue *make_singleton(HgInstantiator *self, const HgLoweredValue *value);

static const HgLoweredValue *assemble_constant(const Expansion *expansion)
{
    HgInstantiator *self = expansion->instantiator;
    HgLoweredValue value = expansion->prototype;
    if (value.kind == HG_VALUE_SET) {
        HgSetBuilder builder = {0};
        for (uint32_t i = 0; i < value.item_count; i++)
            hg_append_candidate(self, &builder, value.items[i], expansion->chosen[i]->scalar);
        return hg_finish_set(self, &builder, NULL);
    }
    const HgLoweredValue **items = hg_allocate_items(self, value.item_count);
    for (uint32_t i = 0; i < value.item_count; i++)
        items[i] = expansion->chosen[i];
    value.items = items;
    return hg_copy_value(self, &value);
}

static void expand_parts(Expansion *expansion, uint32_t part, const HgExpr *condition)
{
    HgInstantiator *self = expansion->instantiator;
    if (hg_expr_is_const(condition, false))
        return;
    if (part == expansion->prototype.item_count) {
        hg_append_candidate(self, &expansion->result, assemble_constant(expansion), condition);
        return;
    }
    const HgLoweredValue *singleton = expansion->singletons[part], *original = expansion->original;
    for (uint32_t i = 0; i < singleton->item_count; i++) {
        if (original->has_none_code && singleton->items[i]->scalar->value <= original->none_code)
            continue;
        expansion->chosen[part] = singleton->items[i];
        expand_parts(expansion, part + 1, hg_make_and(self, condition, singleton->memberships[i]));
    }
}

static const HgLoweredValue *make_singleton(HgInstantiator *self, const HgLoweredValue *value)
{
    const uint32_t count = value->item_count;
    hg_parse_check_limit(self->context, self->terms.location, count, HG_MAX_LEAVES,
                         "parts in an element of a set");
    Expansion expansion = {.instantiator = self,
                           .original = value,
                           .prototype = {.kind = value->kind, .items = value->items, .item_count = count},
                           .singletons = hg_allocate_items(self, count),
                           .chosen = hg_allocate_items(self, count)};
    for (uint32_t i = 0; i < count; i++)
        expansion.singletons[i] =
            make_singleton(self, value->kind == HG_VALUE_SET ? hg_wrap_scalar(self, value->memberships[i])
                                                             : value->items[i]);
    const bool has_length = value->kind == HG_VALUE_OPTION || value->kind == HG_VALUE_SEQUENCE;
    const int64_t low = has_length ? MAX(value->scalar->low, 0) : value->scalar->low;
    const int64_t high = has_length ? MIN(value->scalar->high, count) : value->scalar->high;
    hg_count_terms(&self->terms, low < high ? (uint64_t)high - (uint64_t)low : 0);
    for (uint64_t i = 0; low <= high && i <= (uint64_t)high - (uint64_t)low; i++) {
        expansion.prototype.scalar = hg_make_const(self, low + (int64_t)i);
        expansion.prototype.item_count = has_length ? (uint32_t)(low + (int64_t)i) : count;
        expand_parts(&expansion, 0,
                     hg_make_comparison(self, HG_OP_EQUAL, value->scalar, expansion.prototype.scalar));
    }
    return hg_finish_set(self, &expansion.result, NULL);
}

const HgLoweredValue *hg_make_set(HgInstantiator *self, const HgLoweredValue *const *items, uint32_t count)
{
    if (count <= 1)
        return count == 0 ? hg_finish_set(self, &(HgSetBuilder){0}, NULL) : make_singleton(self, items[0]);
    const HgLoweredValue *left = hg_make_set(self, items, count / 2);
    return hg_combine_sets(self, HG_IR_UNION, left, hg_make_set(self, items + count / 2, count - count / 2));
}

/* A fault names its range, which is constant, so there is one for each length. */
const HgExpr *hg_check_sequence_index(HgInstantiator *self, const HgExpr *length, const HgExpr *index,
                                      HgLocation location)
{
    const HgExpr *is_valid =
        hg_make_and(self, hg_make_comparison(self, HG_OP_LESS, hg_make_const(self, 0), index),
                    hg_make_comparison(self, HG_OP_AT_MOST, index, length));
    if (hg_expr_is_const(is_valid, true))
        return NULL;
    const int64_t low = MAX(length->low, 0);
    const int64_t high =
        index->low > 0 ? MAX(low, MIN(length->high, index->high - 1)) : MAX(low, length->high);
    const HgLoweredValue **faults = hg_allocate_items(self, (uint64_t)(high - low + 1));
    for (int64_t i = low; i <= high; i++)
        faults[i - low] =
            hg_wrap_scalar(self, hg_expr_new_check(self->arena, index, 1, i, HG_FAULT_INDEX, location));
    const HgExpr *fault = hg_make_check(
        self, hg_select_by_index(self, length, low, faults, (uint32_t)(high - low + 1))->scalar);
    return fault == NULL ? NULL : hg_make_or(self, is_valid, fault);
}

/* Item i of the result tests the length of `left`, and otherwise is that of `left`. So appending to a
 * variable assigns one element. */
const HgLoweredValue *hg_concatenate(HgInstantiator *self, const HgLoweredValue *left,
                                     const HgLoweredValue *right)
{
    const HgLoweredValue **items = hg_allocate_items(self, (uint64_t)left->item_count + right->item_count);
    const HgLoweredValue result = {
        .kind = HG_VALUE_SEQUENCE,
        .scalar = hg_expr_new_binary(self->arena, HG_OP_ADD, left->scalar, right->scalar),
        .items = items,
        .item_count = left->item_count + right->item_count,
        .check = hg_make_and(self, left->check, right->check),
        .padding = right->scalar->op == HG_OP_CONST ? left->padding : NULL};
    for (uint32_t i = 0; i < result.item_count; i++) {
        items[i] = hg_get_padded_item(self, left, i);
        const int64_t min_length = MAX(MAX(left->scalar->low, 0), (int64_t)i - right->item_count + 1);
        for (int64_t length = min_length; length <= MIN(i, left->item_count); length++) {
            const HgExpr *has_length =
                hg_make_comparison(self, HG_OP_EQUAL, left->scalar, hg_make_const(self, length));
            const HgExpr *ignored = NULL; /* the checks of both operands cover it */
            items[i] = hg_extract_check(
                self, hg_select_value(self, has_length, right->items[i - length], items[i]), &ignored);
        }
    }
    return hg_copy_value(self, &result);
}

const HgLoweredValue *hg_slice_sequence(HgInstantiator *self, HgIrExprKind kind,
                                        const HgLoweredValue *sequence, const HgExpr *count)
{
    const HgExpr *zero = hg_make_const(self, 0), *length = sequence->scalar;
    const HgLoweredValue **items = hg_allocate_items(self, sequence->item_count);
    HgLoweredValue result = {.kind = HG_VALUE_SEQUENCE,
                             .items = items,
                             .item_count = sequence->item_count,
                             .check = hg_make_and(self, sequence->check, hg_make_check(self, count)),
                             .padding = sequence->padding};
    const HgExpr *prefix = hg_make_if(self, hg_make_comparison(self, HG_OP_LESS, count, zero), zero, count);
    const HgExpr *is_proper = hg_make_comparison(self, HG_OP_LESS, prefix, length);
    result.scalar = kind == HG_IR_TAKE
                        ? hg_make_if(self, is_proper, prefix, length)
                        : hg_make_if(self, is_proper,
                                     hg_expr_new_binary(self->arena, HG_OP_SUBTRACT, length, prefix), zero);

    const HgLoweredValue **padded = hg_allocate_items(self, result.item_count + 1);
    for (uint32_t i = 0; i <= result.item_count; i++)
        padded[i] = hg_get_padded_item(self, sequence, i);
    for (uint32_t i = 0; i < result.item_count; i++) {
        const HgExpr *ignored = NULL; /* result.check covers it */
        const HgLoweredValue *item = sequence->items[i];
        if (kind == HG_IR_DROP)
            item = hg_select_by_index(self, count, 0, padded + i,
                                      (uint32_t)CLAMP(count->high, 0, result.item_count - i) + 1);
        else if (sequence->padding != NULL)
            item = hg_select_value(self, hg_make_comparison(self, HG_OP_LESS, hg_make_const(self, i), count),
                                   item, padded[result.item_count]);
        items[i] = hg_extract_check(self, item, &ignored);
    }
    return hg_copy_value(self, &result);
}
