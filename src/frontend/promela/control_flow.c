/* The choices of each node of a control-flow graph, in the order in which SPIN's verifier tries them. */
#include "frontend/promela/program.h"

enum { MAX_CHOICES = 1 << 20, MAX_INHIBITORS = 1 << 22 };

typedef struct {
    HgParseContext *context;
    HgPmlProctype *proctype;
    HgPmlNode *source; /* whose choices are being listed */
    HgPmlNodes escapes;
    const HgPmlNode **latest_sources; /* by node: the last source of which it was an escape */
    uint64_t visit_count, inhibitor_count;
} ChoiceBuilder;

HgPmlUses hg_pml_get_uses(const HgPmlExpr *expr)
{
    if (expr == NULL)
        return 0;
    HgPmlUses uses = hg_pml_get_uses(expr->base);
    HG_EACH (arg, expr->args)
        uses |= hg_pml_get_uses(*arg);
    if (expr->kind == HG_PML_REFERENCE && expr->base == NULL)
        uses |= expr->variable->owner != NULL && !expr->variable->is_read_remotely ? HG_PML_USES_LOCALS
                                                                                   : HG_PML_USES_GLOBALS;
    if (expr->kind == HG_PML_PID)
        uses |= HG_PML_USES_LOCALS;
    else if (expr->kind == HG_PML_RUN || (expr->kind >= HG_PML_LENGTH && expr->kind <= HG_PML_PRIORITY))
        uses |= HG_PML_USES_GLOBALS;
    if (expr->kind == HG_PML_TIMEOUT)
        uses |= HG_PML_USES_TIMEOUT;
    if ((expr->kind == HG_PML_REFERENCE && expr->args.count > 0) || expr->kind == HG_PML_DIVIDE ||
        expr->kind == HG_PML_REMAINDER)
        uses |= HG_PML_MAY_FAULT;
    return uses;
}

static bool leaves_atomic(const HgPmlNode *jump)
{
    const HgPmlNode *target = jump->next;
    while (target->is_in_atomic && (target->kind == HG_PML_NODE_LINK || target->is_join))
        target = target->next;
    return jump->is_in_atomic && !target->is_in_atomic;
}

/* In SPIN a jump out of an atomic sequence is a step of it. That is observable only if an escape, a
 * `provided` clause or a priority can prevent the step. */
static bool is_skipped(const HgPmlProctype *proctype, const HgPmlNode *node)
{
    if (node->kind != HG_PML_NODE_GOTO)
        return node->kind == HG_PML_NODE_LINK;
    const bool may_be_prevented =
        node->escapes.count > 0 || (proctype->is_preemptible && !node->is_in_d_step);
    return !node->starts_block && (node->label_flags & ~HG_PML_LABEL_PLAIN) == 0 &&
           !(may_be_prevented && leaves_atomic(node));
}

/* Clears `is_atomic` if the path leaves all atomic sequences. In a cycle of jumps it stops at a goto. */
static HgPmlNode *follow_jumps(const HgPmlProctype *proctype, HgPmlNode *node, bool *is_atomic)
{
    for (size_t count = 0;
         is_skipped(proctype, node) && (count < proctype->nodes.count || node->kind != HG_PML_NODE_GOTO);
         count++) {
        *is_atomic &= node->is_in_atomic;
        node = node->next;
    }
    *is_atomic &= node->is_in_atomic;
    return node;
}

HgPmlNode *hg_pml_resolve_node(const HgPmlProctype *proctype, HgPmlNode *node)
{
    return follow_jumps(proctype, node, &(bool){false});
}

/* The choices first..middle-1 disable those from `middle` on. */
static void add_inhibitors(ChoiceBuilder *self, size_t first, size_t middle)
{
    for (size_t i = middle; i < self->source->choices.count; i++) {
        hg_parse_check_limit(self->context, self->source->location, self->inhibitor_count += middle - first,
                             MAX_INHIBITORS, "pairs of options of which one has priority");
        hg_span_append(self->context->arena, (HgSpan){(HgIndex)first, (HgIndex)(middle - first)},
                       &self->source->choices.at[i].inhibitors);
    }
}

static void check_limits(ChoiceBuilder *self, const HgPmlNode *node, uint32_t depth)
{
    hg_parse_check_nesting(self->context, node->location, depth);
    hg_parse_check_limit(self->context, node->location, self->visit_count += 1 + node->escapes.count,
                         MAX_CHOICES, "transitions in a proctype");
}

/* Appends the new escapes of `node` and of its options to self->escapes, by rising priority. As in SPIN, the
 * escape of one option has priority over all options. */
static void collect_escapes(ChoiceBuilder *self, const HgPmlNode *node, uint32_t depth)
{
    check_limits(self, node, depth);
    if (node->kind == HG_PML_NODE_LINK)
        collect_escapes(self, node->next, depth + 1);
    HG_EACH (option, node->options)
        collect_escapes(self, *option, depth + 1);
    HG_EACH (escape, node->escapes) {
        if (self->latest_sources[(*escape)->index] != self->source)
            HG_PUSH(self->context->scratch, self->escapes, *escape);
        self->latest_sources[(*escape)->index] = self->source;
    }
}

/* The choices of `node` other than its escapes. Those of the enclosing d_step start at `d_step_first`. */
static void add_steps(ChoiceBuilder *self, const HgPmlNode *node, size_t d_step_first)
{
    HgPmlNode *source = self->source;
    const size_t first = source->choices.count;
    if (node->kind == HG_PML_NODE_LINK) {
        add_steps(self, node->next, d_step_first);
    } else if (node->kind >= HG_PML_NODE_GOTO) {
        HgPmlChoice choice = {.step = node, .stays_atomic = node->is_in_atomic};
        choice.target = follow_jumps(self->proctype, node->next, &choice.stays_atomic);
        HG_PUSH(self->context->arena, source->choices, choice);
        /* An `else` among the options of a d_step ignores the options outside it. */
        if (node->kind == HG_PML_NODE_ELSE)
            add_inhibitors(self, node->is_in_d_step && d_step_first < first ? d_step_first : 0, first);
    }
    for (int is_else = 0; is_else <= 1; is_else++)
        HG_EACH (option, node->options) {
            if (((*option)->kind == HG_PML_NODE_ELSE) != is_else)
                continue;
            const size_t middle = source->choices.count;
            add_steps(self, *option, node->is_in_d_step ? d_step_first : middle);
            if (node->is_in_d_step)
                add_inhibitors(self, first, middle);
        }
}

static void add_choices(ChoiceBuilder *self, const HgPmlNode *node, uint32_t depth)
{
    const size_t first = self->source->choices.count, first_escape = self->escapes.count;
    collect_escapes(self, node, depth);
    for (size_t i = self->escapes.count; i-- > first_escape;) {
        const size_t middle = self->source->choices.count;
        add_choices(self, self->escapes.at[i], depth + 1);
        add_inhibitors(self, first, middle);
    }
    self->escapes.count = first_escape;
    const size_t middle = self->source->choices.count;
    add_steps(self, node, middle);
    add_inhibitors(self, first, middle);
}

/* Gives `flags` to the node after each first step of `node`. */
static void pass_label_flags(ChoiceBuilder *self, const HgPmlNode *node, HgPmlLabelFlags flags,
                             uint32_t depth)
{
    check_limits(self, node, depth);
    if (node->is_in_atomic)
        hg_parse_fail(
            self->context, node->location,
            "an end, progress or accept label on the first statement of an option or of an atomic sequence "
            "is "
            "not supported together with `atomic` or `d_step`: move it before the `if`, `do` or sequence");
    HG_EACH (option, node->options)
        pass_label_flags(self, *option, flags, depth + 1);
    if (node->kind == HG_PML_NODE_LINK) {
        pass_label_flags(self, node->next, flags, depth + 1);
    } else if (node->kind >= HG_PML_NODE_GOTO) {
        HgPmlNode *target = hg_pml_resolve_node(self->proctype, node->next);
        target->label_flags |= flags;
        HG_PUSH(self->context->arena, self->proctype->labels, {.name = "", .node = target});
    }
}

/* A process is never at the first statement of an option. SPIN applies an end, progress or accept label there
 * to the next statement. */
static void move_option_labels(ChoiceBuilder *self)
{
    HG_EACH (node, self->proctype->nodes)
        HG_EACH (option, (*node)->options) {
            const HgPmlLabelFlags flags =
                (*option)->label_flags & (HG_PML_LABEL_END | HG_PML_LABEL_PROGRESS | HG_PML_LABEL_ACCEPT);
            if (flags != 0)
                pass_label_flags(self, *option, flags, 0);
        }
}

static bool is_local_step(const HgPmlNode *step)
{
    if (step->kind > HG_PML_NODE_PRINT || step->is_in_atomic)
        return false;
    HG_EACH (arg, step->args) {
        const HgPmlUses uses = hg_pml_get_uses(*arg);
        if ((uses & HG_PML_USES_GLOBALS) && (uses & HG_PML_MAY_FAULT))
            return false;
    }
    return !((hg_pml_get_uses(step->target) | hg_pml_get_uses(step->value)) & HG_PML_USES_GLOBALS);
}

/* A rule sets `timeout` only in its first statement, for a condition. In SPIN it can also enable a send or a
 * receive, and keeps its value to the end of a d_step. */
static void check_timeout(HgParseContext *context, const HgPmlNode *node, const HgPmlNode *step)
{
    if (!node->is_in_d_step && step->kind != HG_PML_NODE_SEND && step->kind != HG_PML_NODE_RECEIVE)
        return;
    HgPmlUses uses = hg_pml_get_uses(step->target) | hg_pml_get_uses(step->value);
    HG_EACH (arg, step->args)
        uses |= hg_pml_get_uses(*arg);
    if (uses & HG_PML_USES_TIMEOUT)
        hg_parse_fail(context, step->location, "`timeout` %s is not supported",
                      node->is_in_d_step ? "after the first statement of a `d_step`"
                                         : "in a send or a receive");
}

void hg_pml_derive_choices(HgParseContext *context, HgPmlProctype *proctype)
{
    ChoiceBuilder self = {.context = context,
                          .proctype = proctype,
                          .latest_sources =
                              HG_NEW(context->scratch, const HgPmlNode *, proctype->nodes.count)};
    HgPmlNodes worklist = {0};
    move_option_labels(&self);
    proctype->entry = hg_pml_resolve_node(proctype, proctype->entry);
    proctype->entry->is_reachable = true;
    HG_PUSH(context->scratch, worklist, proctype->entry);
    while (worklist.count > 0) {
        HgPmlNode *node = self.source = worklist.at[--worklist.count];
        add_choices(&self, node, 0);
        node->is_local = node->is_pure = node->choices.count > 0;
        HG_EACH (choice, node->choices) {
            check_timeout(context, node, choice->step);
            hg_indices_normalize(&choice->inhibitors);
            node->is_local &= is_local_step(choice->step);
            node->is_pure &= choice->step->kind != HG_PML_NODE_ASSIGN;
            node->has_receive |= choice->step->kind == HG_PML_NODE_RECEIVE;
            HgPmlNode *target = proctype->nodes.at[choice->target->index];
            proctype->is_entry_revisited |= target == proctype->entry;
            if (!target->is_reachable)
                HG_PUSH(context->scratch, worklist, target);
            target->is_reachable = true;
        }
    }
}
