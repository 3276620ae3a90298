#include "property/linear/affine_path.h"

#include "model/eval.h"

enum { MAX_PATHS = 1 << 17, MAX_OPERANDS = 1 << 14, PATHS_PER_SCRATCH_ARENA = 64 };
/* With MAX_OPERANDS, this rules out overflow faults. */
static const int64_t MAX_MAGNITUDE = INT64_C(1) << 48;
static const int64_t MAX_BOUND = INT64_C(1) << 32;

HgAffinePath hg_affine_path_new(HgArena *arena, const HgLinearSystem *system)
{
    return (HgAffinePath){
        .system = system, .arena = arena, .scratch = hg_arena_new_child(arena), .sum.arena = arena};
}

bool hg_affine_path_advance(HgAffinePath *path)
{
    if (++path->path_count % PATHS_PER_SCRATCH_ARENA == 0) {
        hg_arena_free(path->scratch);
        path->scratch = hg_arena_new_child(path->arena);
    }
    path->is_unsupported |= path->path_count > MAX_PATHS || path->sum.has_overflowed;
    path->ranges.count = path->constraints.count = path->writes.count = path->branch_depth = 0;
    path->is_infeasible = path->has_faulted = false;
    for (; path->branches.count > 0 && !path->is_unsupported; path->branches.count--) {
        HgBranch *last = &path->branches.at[path->branches.count - 1];
        if (++last->index < last->count)
            return true;
    }
    return false;
}

int64_t hg_affine_path_choose_branch(HgAffinePath *path, HgWideInteger count)
{
    if (count <= 1 || path->is_infeasible)
        return 0;
    if (count > MAX_PATHS) {
        path->is_unsupported = path->is_infeasible = true;
        return 0;
    }
    if (path->branch_depth == path->branches.count)
        HG_PUSH(path->arena, path->branches, {0, (uint32_t)count});
    return path->branches.at[path->branch_depth++].index;
}

static HgBox get_box(const HgAffinePath *path)
{
    return (HgBox){path->system->ranges.at, {path->ranges.at, (uint32_t)path->ranges.count}};
}

HgDimensionRange hg_affine_path_get_range(const HgAffinePath *path, HgIndex dimension)
{
    const HgBox box = get_box(path);
    return hg_box_get_range(&box, dimension);
}

static HgWideInteger compute_minimum(const HgAffinePath *path, HgAffine form, int sign)
{
    const HgBox box = get_box(path);
    return hg_box_compute_minimum(&box, form, sign);
}

void hg_affine_path_restrict(HgAffinePath *path, HgIndex dimension, int64_t low, int64_t high)
{
    const HgDimensionRange old = hg_affine_path_get_range(path, dimension);
    const HgDimensionRange range = {dimension, MAX(old.low, MIN(low, MAX_BOUND)),
                                    high > MAX_BOUND ? old.high : MIN(old.high, high)};
    path->is_infeasible |= range.low > range.high;
    if (path->is_infeasible || (range.low == old.low && range.high == old.high))
        return;
    size_t index = path->ranges.count;
    while (index > 0 && path->ranges.at[index - 1].dimension >= dimension)
        index--;
    hg_budget_charge(hg_arena_get_budget(path->arena), 1 + (int64_t)(path->ranges.count - index) / 16);
    if (index == path->ranges.count || path->ranges.at[index].dimension != dimension) {
        HG_PUSH(path->arena, path->ranges, range);
        memmove(path->ranges.at + index + 1, path->ranges.at + index,
                (path->ranges.count - 1 - index) * sizeof range);
    }
    path->ranges.at[index] = range;
}

HgAffine hg_affine_path_take_sum(HgAffinePath *path)
{
    for (size_t i = 0; i < path->sum.terms.count; i++) {
        HgAffineTerm *term = &path->sum.terms.at[i];
        const HgDimensionRange range = hg_affine_path_get_range(path, term->dimension);
        if (range.low == range.high) {
            hg_affine_add_term(&path->sum, HG_NONE, (HgWideInteger)term->factor * range.low);
            term->factor = 0;
        }
    }
    return hg_affine_copy(path->scratch, hg_affine_take(&path->sum));
}

/* Returns factor * form + constant. */
static HgAffine scale_form(HgAffinePath *path, HgAffine form, int64_t factor, HgWideInteger constant)
{
    hg_affine_add(&path->sum, form, factor);
    hg_affine_add_term(&path->sum, HG_NONE, constant);
    return hg_affine_path_take_sum(path);
}

/* Adds the constraint sign * (form - bound) >= 0. */
static void assume_bound(HgAffinePath *path, HgAffine form, int sign, HgWideInteger bound)
{
    form = scale_form(path, form, sign, -sign * bound);
    if (compute_minimum(path, form, -1) > 0) {
        path->is_infeasible = true;
    } else if (form.terms.count == 1) {
        const HgAffineTerm term = form.terms.at[0];
        const int64_t limit = (int64_t)hg_divide_floor(form.constant, ABS(term.factor));
        hg_affine_path_restrict(path, term.dimension, term.factor > 0 ? -limit : -HG_INFINITY,
                                term.factor > 0 ? HG_INFINITY : limit);
    } else if (compute_minimum(path, form, 1) < 0) {
        HG_PUSH(path->arena, path->constraints, form);
    }
}

void hg_affine_path_assume(HgAffinePath *path, HgAffine form)
{
    assume_bound(path, form, 1, 0);
}

/* Decides sign * (form - bound) >= 0, by a branch if necessary. */
static bool test_bound(HgAffinePath *path, HgAffine form, int sign, int64_t bound)
{
    if (compute_minimum(path, form, sign) >= (HgWideInteger)sign * bound)
        return true;
    if (-compute_minimum(path, form, -sign) < (HgWideInteger)sign * bound)
        return false;
    const bool holds = hg_affine_path_choose_branch(path, 2) == 0;
    assume_bound(path, form, holds ? sign : -sign, (HgWideInteger)bound - (holds ? 0 : sign));
    return holds;
}

bool hg_affine_path_test_range(HgAffinePath *path, HgAffine form, int64_t low, int64_t high)
{
    return test_bound(path, form, 1, low) && (high == HG_INFINITY || test_bound(path, form, -1, high));
}

int64_t hg_affine_path_concretize(HgAffinePath *path, HgAffine form)
{
    hg_affine_add_term(&path->sum, HG_NONE, form.constant);
    HG_EACH (term, form.terms) {
        const HgDimensionRange range = hg_affine_path_get_range(path, term->dimension);
        const int64_t value =
            range.low + hg_affine_path_choose_branch(path, (HgWideInteger)range.high - range.low + 1);
        hg_affine_path_restrict(path, term->dimension, value, value);
        hg_affine_add_term(&path->sum, HG_NONE, (HgWideInteger)term->factor * value);
    }
    return hg_affine_take(&path->sum).constant;
}

int64_t hg_affine_path_evaluate_concretely(HgAffinePath *path, const HgExpr *expr)
{
    const int64_t value = hg_affine_path_concretize(path, hg_affine_path_evaluate(path, expr));
    path->is_infeasible |= value < expr->low || value > expr->high;
    return CLAMP(value, expr->low, expr->high);
}

static HgAffine make_constant(int64_t value)
{
    return (HgAffine){.constant = value};
}

static HgAffine read_dimension(HgAffinePath *path, HgIndex dimension)
{
    HG_EACH (write, path->writes)
        if (write->dimension == dimension)
            return write->form;
    hg_affine_add_term(&path->sum, dimension, dimension != HG_NONE);
    return hg_affine_path_take_sum(path);
}

static HgAffine raise_fault(HgAffinePath *path, const HgExpr *expr)
{
    path->has_faulted = true;
    return make_constant(expr->low);
}

/* Branches on the quotient, which usually has fewer values than the dividend. */
static HgAffine evaluate_division(HgAffinePath *path, const HgExpr *expr, HgAffine dividend, int64_t divisor)
{
    if (divisor == 0)
        return raise_fault(path, expr);
    const int sign = divisor > 0 ? 1 : -1;
    const HgWideInteger magnitude = (HgWideInteger)sign * divisor;
    const HgWideInteger first = hg_divide_floor(compute_minimum(path, dividend, sign), magnitude);
    const HgWideInteger last = hg_divide_floor(-compute_minimum(path, dividend, -sign), magnitude);
    const HgWideInteger quotient = first + hg_affine_path_choose_branch(path, last - first + 1);
    if (path->is_infeasible)
        return make_constant(expr->low);
    assume_bound(path, dividend, sign, quotient * divisor);
    assume_bound(path, dividend, -sign, (quotient + 1) * divisor - sign);
    return expr->op == HG_OP_DIVIDE ? scale_form(path, dividend, 0, quotient)
                                    : scale_form(path, dividend, 1, -quotient * divisor);
}

static HgAffine add_forms(HgAffinePath *path, HgAffine left, HgAffine right, int sign)
{
    hg_affine_add(&path->sum, left, 1);
    return scale_form(path, right, sign, 0);
}

static HgAffine evaluate_binary(HgAffinePath *path, const HgExpr *expr)
{
    const HgAffine left = hg_affine_path_evaluate(path, expr->args.at[0]);
    const HgAffine right = hg_affine_path_evaluate(path, expr->args.at[1]);
    if (expr->op == HG_OP_DIVIDE || expr->op == HG_OP_MODULO)
        return evaluate_division(path, expr, left, hg_affine_path_concretize(path, right));
    if (expr->op == HG_OP_MULTIPLY)
        return left.terms.count == 0 ? scale_form(path, right, left.constant, 0)
                                     : scale_form(path, left, hg_affine_path_concretize(path, right), 0);
    const HgAffine difference = add_forms(path, left, right, -1);
    if (expr->op == HG_OP_SUBTRACT)
        return difference;
    if (expr->op == HG_OP_EQUAL || expr->op == HG_OP_UNEQUAL)
        return make_constant(hg_affine_path_test_range(path, difference, 0, 0) == (expr->op == HG_OP_EQUAL));
    return make_constant(test_bound(path, difference, -1, expr->op == HG_OP_LESS ? -1 : 0));
}

/* Counts decide a word of one repeated letter. For another word they are only a necessary condition. */
static bool test_subword(HgAffinePath *path, HgIndex channel, HgWord word)
{
    bool is_uniform = true;
    for (uint32_t i = 0, end = 0; i < word.count; i = end) {
        end = hg_model_is_counter(path->system->model, channel) ? word.count : i + 1;
        while (end < word.count && word.at[end] == word.at[i])
            end++;
        is_uniform &= end - i == word.count;
        const HgIndex dimension = hg_linear_system_find_count(path->system, channel, word.at[i]);
        if (!test_bound(path, read_dimension(path, dimension), 1, end - i))
            return false;
    }
    return is_uniform || hg_affine_path_choose_branch(path, 2) == 0;
}

static HgAffine evaluate_length(HgAffinePath *path, HgIndex channel)
{
    const HgIndex dimension = hg_linear_system_get_length(path->system, channel);
    const uint32_t capacity = path->system->model->channels.at[channel].capacity;
    if (capacity != HG_UNBOUNDED)
        hg_affine_path_restrict(path, dimension, 0, capacity);
    return read_dimension(path, dimension);
}

static HgAffine evaluate_letter(HgAffinePath *path, const HgExpr *expr)
{
    HgExpr letter = *expr;
    const HgExpr **leaves = HG_NEW(path->scratch, const HgExpr *, expr->args.count);
    for (uint32_t i = 0; i < expr->args.count; i++)
        leaves[i] =
            hg_expr_new_const(path->scratch, hg_affine_path_evaluate_concretely(path, expr->args.at[i]));
    letter.args.at = leaves;
    return make_constant(hg_eval(&(HgEval){0}, &letter));
}

static bool test_faults(HgAffinePath *path, const HgExpr *expr)
{
    const bool had_faulted = path->has_faulted;
    path->has_faulted = false;
    hg_affine_path_evaluate(path, expr);
    const bool has_faulted = path->has_faulted;
    path->has_faulted = had_faulted;
    return has_faulted;
}

static bool test_connective(HgAffinePath *path, const HgExpr *expr)
{
    const bool absorbing = expr->op == HG_OP_OR;
    HG_EACH (operand, expr->args)
        if (hg_affine_path_test(path, *operand) == absorbing)
            return absorbing;
    return !absorbing;
}

bool hg_affine_path_test(HgAffinePath *path, const HgExpr *condition)
{
    return !hg_affine_path_test_range(path, hg_affine_path_evaluate(path, condition), 0, 0);
}

HgAffine hg_affine_path_evaluate(HgAffinePath *path, const HgExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(path->arena), 1);
    if (expr->low < -MAX_MAGNITUDE || expr->high > MAX_MAGNITUDE || expr->args.count > MAX_OPERANDS ||
        expr->op > HG_OP_MATCHES)
        path->is_unsupported = path->is_infeasible = true;
    if (path->is_infeasible)
        return make_constant(expr->low);
    const HgExpr *const *args = expr->args.at;
    HgAffine value = {0};
    switch (expr->op) {
    case HG_OP_CONST:
        return make_constant(expr->value);
    case HG_OP_SLOT:
        return read_dimension(path, expr->slot);
    case HG_OP_ELEMENT: {
        const int64_t offset = hg_affine_path_evaluate_concretely(path, args[0]);
        return (uint64_t)offset < expr->slots.count
                   ? read_dimension(path, expr->slots.first + (HgIndex)offset)
                   : make_constant(expr->low);
    }
    case HG_OP_TEMPORARY:
        return path->temporaries.at[expr->temporary];
    case HG_OP_LETTER:
        return evaluate_letter(path, expr);
    case HG_OP_CHECK:
        value = hg_affine_path_evaluate(path, args[0]);
        return hg_affine_path_test_range(path, value, expr->check.low, expr->check.high)
                   ? value
                   : raise_fault(path, expr);
    case HG_OP_FAULTS:
        return make_constant(test_faults(path, args[0]));
    case HG_OP_NEGATE:
        return scale_form(path, hg_affine_path_evaluate(path, args[0]), -1, 0);
    case HG_OP_ADD:
        HG_EACH (operand, expr->args)
            value = add_forms(path, value, hg_affine_path_evaluate(path, *operand), 1);
        return value;
    case HG_OP_NOT:
        return make_constant(!hg_affine_path_test(path, args[0]));
    case HG_OP_AND:
    case HG_OP_OR:
        return make_constant(test_connective(path, expr));
    case HG_OP_IF:
        return hg_affine_path_evaluate(path, args[hg_affine_path_test(path, args[0]) ? 1 : 2]);
    case HG_OP_HAS:
        return make_constant(test_subword(path, expr->message.channels.first, expr->message.word));
    case HG_OP_LENGTH:
        return evaluate_length(path, expr->message.channels.first);
    case HG_OP_MATCHES:
        return make_constant(hg_affine_path_choose_branch(path, 2));
    default:
        return evaluate_binary(path, expr);
    }
}

void hg_affine_path_link_indicators(HgAffinePath *path, HgIndex slot)
{
    const HgDimensionRange range = hg_affine_path_get_range(path, slot);
    for (int64_t value = range.low; value <= range.high; value++)
        hg_affine_add_term(&path->sum, hg_linear_system_get_indicator(path->system, slot, value), 1);
    const HgAffine total = hg_affine_path_take_sum(path);
    assume_bound(path, total, 1, 1);
    assume_bound(path, total, -1, 1);
}

HgLinearCase hg_affine_path_build_case(HgAffinePath *path, HgArena *arena)
{
    const HgModel *model = path->system->model;
    for (size_t i = 0; i < path->ranges.count && path->ranges.at[i].dimension < model->slots.count; i++) {
        const HgDimensionRange range = path->ranges.at[i];
        if (path->system->first_indicators[range.dimension] == HG_NONE)
            continue;
        const HgType *type = &model->slots.at[range.dimension].type;
        for (int64_t value = type->low; value <= type->high; value++) {
            const bool is_possible = range.low <= value && value <= range.high;
            hg_affine_path_restrict(path,
                                    hg_linear_system_get_indicator(path->system, range.dimension, value),
                                    is_possible && range.low == range.high, is_possible);
        }
    }
    HgLinearCase result = {0};
    result.box.overrides.count = (uint32_t)path->ranges.count;
    if (path->ranges.count > 0)
        result.box.overrides.at = HG_COPY(arena, HgDimensionRange, path->ranges.at, path->ranges.count);
    HG_EACH (constraint, path->constraints)
        HG_PUSH(arena, result.constraints, hg_affine_copy(arena, *constraint));
    return result;
}
