/* Each property is a set of hooks: on_move(), on_blocked(), the condition MAY_MOVE, and
 * further options of the loop in WATCH. */
#include "output/writers/promela.h"

#include "property/subqueries/random_conjuncts.h"

static const char IDLE_HOOKS[] = "#define MAY_MOVE FITS\ninline on_move(number) { skip }\n";

/* NULL if the property can be written. */
static const char *get_unsupported_reason(const HgModel *model, const HgProperty *property)
{
    if (property->kind >= HG_CLAIM_ALWAYS_REACHABLE)
        return "SPIN has no branching-time claims";
    if (property->model != NULL)
        return "it is about a variant of this model";
    if (property->kind == HG_CLAIM_BOUNDED)
        return "every channel is bounded here";
    if (property->kind == HG_CLAIM_PROBABILITY || hg_property_assumes_random(property))
        return "SPIN has no probabilities";
    if (hg_property_is_extended(model, property))
        return "the export does not translate this claim, its assumptions, or optional rules under it";
    return NULL;
}

static const char *format_switch_name(HgPromela *promela, const HgProperty *property)
{
    HgArena *arena = promela->writer.context->scratch;
    for (const char *at = property->name; *at != '\0'; at++)
        if (!g_ascii_isalnum(*at) && *at != '_')
            return hg_arena_printf(arena, "property_%td",
                                   property - promela->writer.model->properties.at + 1);
    return hg_arena_printf(arena, "check_%s", property->name);
}

static const char USAGE[] = "/* Choose one property with its switch, or none to check in_range:\n"
                            " *   spin -DSWITCH -a FILE && cc -O2 -o pan pan.c && ./pan -a -m10000000\n"
                            " * Fairness is part of the property, so leave out -f. An error means violated,\n"
                            " * but for `reachable` it means holds. A fault is always an error. After\n"
                            " * \"max search depth too small\", finding none means nothing: raise -m. */\n";

void hg_promela_write_usage(HgPromela *promela)
{
    g_string_append(promela->writer.out, USAGE);
    HG_EACH (property, promela->writer.model->properties) {
        const char *reason = get_unsupported_reason(promela->writer.model, property);
        hg_promela_write_comment(
            promela, hg_arena_printf(promela->writer.context->scratch, "%s%s   %s: %s",
                                     reason != NULL ? "Left out, as " : "-D",
                                     reason != NULL ? reason : format_switch_name(promela, property),
                                     property->name, property->text));
        HG_PROMELA_PRINT(promela, "\n");
    }
    HG_PROMELA_PRINT(promela, "\n");
}

/* What `found` holds, innermost first: enabledness, which must be read before any loss; the atoms that take
 * a loop; and the temporal subformulas. */
typedef struct {
    const HgExpr **at;
    size_t count, capacity;
    HgIntern *numbers;
} Atoms;

static void collect_atoms(HgPromela *promela, Atoms *atoms, const HgExpr *expr)
{
    HgArena *arena = promela->writer.context->scratch;
    hg_promela_charge_work(promela);
    HG_EACH (arg, expr->args)
        collect_atoms(promela, atoms, *arg);
    if (expr->op != HG_OP_HAS && expr->op != HG_OP_MATCHES && expr->op < HG_OP_ENABLED)
        return;
    if (atoms->numbers == NULL)
        atoms->numbers = hg_intern_new(arena, sizeof expr);
    if (hg_intern(atoms->numbers, &expr, sizeof expr) == atoms->count)
        HG_PUSH(arena, *atoms, expr);
}

static void compute_has(HgPromela *promela, const HgExpr *atom)
{
    const HgIndex channel = atom->message.channels.first;
    const char *name = promela->channels[channel];
    if (hg_promela_is_multiset(promela, channel)) {
        HG_PROMELA_PRINT(promela, "j = (true");
        hg_promela_write_transfer_guard(promela,
                                        &(HgTransfer){.channel = channel, .receives = atom->message.word});
        HG_PROMELA_PRINT(promela, ")");
        return;
    }
    HG_PROMELA_PRINT(promela, "i = 0; j = 0; do :: i < %s.length -> j = j + (false", name);
    for (uint32_t i = 0; i < atom->message.word.count; i++)
        HG_PROMELA_PRINT(promela, " || (j == %u && %s.at[i] == %u)", i, name, atom->message.word.at[i]);
    HG_PROMELA_PRINT(promela, "); i++ :: else -> break od; j = (j == %u)", atom->message.word.count);
}

/* The automaton reads the contents of all channels in one loop; -1 stands for `#`. */
static void compute_matches(HgPromela *promela, const HgPattern *pattern)
{
    HG_PROMELA_PRINT(promela,
                     "resume = 0; i = 0;\n    for (j : 0 .. %u) { here[j] = (j == 0); there[j] = 0 };\n    "
                     "do\n    :: true ->\n      if\n",
                     pattern->state_count - 1);
    for (HgIndex i = 0; i < pattern->channels.count; i++) {
        const char *name = promela->channels[pattern->channels.first + i];
        if (promela->writer.model->channels.at[pattern->channels.first + i].kind == HG_SYNC)
            continue;
        HG_PROMELA_PRINT(promela, "      :: resume == %u && i < %s.length -> j = ", i, name);
        if (hg_promela_is_multiset(promela, pattern->channels.first + i))
            HG_PROMELA_PRINT(promela, "0; i++\n");
        else
            HG_PROMELA_PRINT(promela, "%s.at[i]; i++\n", name);
    }
    HG_PROMELA_PRINT(promela,
                     "      :: else -> j = -1; i = 0; resume++\n      fi;\n"
                     "      if :: resume >= %u -> break :: else -> skip fi;\n",
                     pattern->channels.count);
    HG_EACH (edge, pattern->edges) {
        hg_promela_charge_work(promela);
        HG_PROMELA_PRINT(promela, "      there[%u] = (there[%u] || (here[%u] && j == %d));\n", edge->to,
                         edge->to, edge->from, edge->letter == HG_SEPARATOR ? -1 : (int)edge->letter);
    }
    HG_PROMELA_PRINT(
        promela,
        "      for (j : 0 .. %u) { here[j] = there[j]; there[j] = 0 }; skip\n    od;\n    j = (false",
        pattern->state_count - 1);
    for (uint32_t state = 0; state < pattern->state_count; state++)
        if (pattern->accepting[state])
            HG_PROMELA_PRINT(promela, " || here[%u]", state);
    HG_PROMELA_PRINT(promela, ")");
}

/* Declares `found`, and opens the inline observe(), which begins by filling it. */
static void open_observer(HgPromela *promela, Atoms atoms, bool is_persistent)
{
    uint32_t states = 1;
    HG_EACH (atom, atoms)
        states = MAX(states, (*atom)->op == HG_OP_MATCHES ? (*atom)->pattern->state_count : 0);
    HG_PROMELA_PRINT(promela, "%sbyte found[%zu];\nhidden byte here[%u], there[%u];\ninline observe() {\n",
                     is_persistent ? "" : "hidden ", MAX(atoms.count, 1), states, states);
    for (size_t i = 0; i < atoms.count; i++) {
        if (atoms.at[i]->op >= HG_OP_NEXT) {
            HG_PROMELA_PRINT(promela, "  if :: found[%zu] = false :: found[%zu] = true fi;\n", i, i);
            continue;
        }
        HG_PROMELA_PRINT(promela, "  d_step { ");
        if (atoms.at[i]->op == HG_OP_HAS) {
            compute_has(promela, atoms.at[i]);
        } else if (atoms.at[i]->op == HG_OP_MATCHES) {
            compute_matches(promela, atoms.at[i]->pattern);
        } else {
            HG_PROMELA_PRINT(promela, "j = ");
            hg_promela_write_expr(promela, atoms.at[i]);
        }
        HG_PROMELA_PRINT(promela, "; found[%zu] = j };\n", i);
    }
    promela->computed = atoms.numbers;
}

static void write_state_claim(HgPromela *promela, const HgExpr *target)
{
    Atoms atoms = {0};
    collect_atoms(promela, &atoms, target);
    open_observer(promela, atoms, false);
    HG_PROMELA_PRINT(promela, "  assert(!");
    hg_promela_write_expr(promela, target);
    HG_PROMELA_PRINT(promela,
                     ")\n}\n#define WATCH :: atomic { FITS -> observe() }\n%sinline on_blocked() { skip }\n",
                     IDLE_HOOKS);
}

static void write_deadlock_claim(HgPromela *promela)
{
    const HgModel *model = promela->writer.model;
    HG_PROMELA_PRINT(promela, "#define WATCH\n%sinline on_blocked() { assert(true", IDLE_HOOKS);
    HG_EACH (component, model->components) {
        HG_PROMELA_PRINT(promela, " && (false");
        for (HgValue state = 0; state <= model->slots.at[component->slot].type.high; state++)
            if (component->final[state])
                HG_PROMELA_PRINT(promela, " || %s == %d", promela->slots[component->slot], state);
        HG_PROMELA_PRINT(promela, ")");
    }
    HG_PROMELA_PRINT(promela, ") }\n");
}

/* SPIN translates only small formulas, and none with `nexttime`. So the generated model contains a tableau
 * monitor for the claim and the hypotheses, which sets `fair` infinitely often exactly on counterexamples.
 *
 * Each move guesses the value of every temporal subformula at the next move. That determines its current
 * value, which must equal the previous guess. Each `eventually` and `until` adds one acceptance condition. */

/* `GF e`, which marks when e is seen; or `FG e`, which marks when it fails. */
typedef struct {
    const HgExpr *operand;
    bool recurs;
} Mark;
typedef HG_VECTOR(Mark) Marks;

/* The hypothesis, or its negation, as a condition on the marks. */
static void write_condition(HgPromela *promela, GString *text, Marks *marks, const HgExpr *expr,
                            bool positive)
{
    HgArena *arena = promela->writer.context->scratch;
    if (expr->op == HG_OP_CONST) {
        g_string_append(text, (expr->value != 0) == positive ? "true" : "false");
    } else if (expr->op == HG_OP_NOT) {
        write_condition(promela, text, marks, expr->args.at[0], !positive);
    } else if (expr->op == HG_OP_AND || expr->op == HG_OP_OR) {
        HG_EACH (arg, expr->args) {
            g_string_append(text, arg == expr->args.at                  ? "("
                                  : (expr->op == HG_OP_AND) == positive ? " && "
                                                                        : " || ");
            write_condition(promela, text, marks, *arg, positive);
        }
        g_string_append_c(text, ')');
    } else {
        const HgExpr *operand = expr->args.at[0]->args.at[0];
        const bool stated_recurs = expr->op == HG_OP_ALWAYS;
        g_string_append_printf(text, "%smark[%zu]", stated_recurs == positive ? "" : "!", marks->count);
        HG_PUSH(arena, *marks,
                (Mark){stated_recurs ? operand : hg_expr_new_unary(arena, HG_OP_NOT, operand),
                       stated_recurs == positive});
    }
}

static void write_subformula_update(HgPromela *promela, const HgExpr *formula, size_t i)
{
    HG_PROMELA_PRINT(promela, "  i = found[%zu]; j = (", i);
    hg_promela_write_expr(promela, formula->args.at[formula->args.count - 1]);
    if (formula->op == HG_OP_UNTIL) {
        HG_PROMELA_PRINT(promela, " || (i && ");
        hg_promela_write_expr(promela, formula->args.at[0]);
        HG_PROMELA_PRINT(promela, ")");
    } else if (formula->op != HG_OP_NEXT) {
        HG_PROMELA_PRINT(promela, " %s i", formula->op == HG_OP_ALWAYS ? "&&" : "||");
    }
    HG_PROMELA_PRINT(
        promela,
        ");\n  wrong = (wrong || (started && guessed[%zu] != j)); guessed[%zu] = i; found[%zu] = %s;\n", i, i,
        i, formula->op == HG_OP_NEXT ? "i" : "j");
}

/* Returns GF(`formula` has no pending eventuality, or its goal holds). A false `always e` awaits !e. */
static const HgExpr *build_eventuality_condition(HgArena *arena, const HgExpr *formula)
{
    const HgExpr *goal = formula->args.at[formula->args.count - 1];
    const HgExpr *kept =
        formula->op == HG_OP_ALWAYS
            ? hg_expr_new_binary(arena, HG_OP_OR, formula, hg_expr_new_unary(arena, HG_OP_NOT, goal))
            : hg_expr_new_binary(arena, HG_OP_OR, hg_expr_new_unary(arena, HG_OP_NOT, formula), goal);
    return hg_expr_new_unary(arena, HG_OP_ALWAYS, hg_expr_new_unary(arena, HG_OP_EVENTUALLY, kept));
}

/* A condition on the marks before `marks_end` that no earlier condition uses. */
typedef struct {
    const char *condition;
    size_t marks_end;
} AcceptanceCondition;

typedef struct {
    Marks marks;
    HG_VECTOR(AcceptanceCondition) conditions;
} Monitor;

static void add_acceptance_condition(HgPromela *promela, Monitor *monitor, const char *prefix,
                                     const HgExpr *formula)
{
    HgArena *arena = promela->writer.context->scratch;
    GString *condition = g_string_append(hg_arena_new_string(arena), prefix);
    write_condition(promela, condition, &monitor->marks, formula, true);
    HG_PUSH(arena, monitor->conditions, (AcceptanceCondition){condition->str, monitor->marks.count});
}

/* After a guessed commit point, the monitor marks each FG that fails. The acceptance conditions are
 * checked round-robin: each marks its GF operands until it is satisfied. A complete round sets `fair`. */
static void write_monitor(HgPromela *promela, const Monitor *monitor)
{
    for (size_t turn = 0, first = 0; turn < monitor->conditions.count;
         first = monitor->conditions.at[turn++].marks_end) {
        const AcceptanceCondition *acceptance = &monitor->conditions.at[turn];
        for (size_t i = first; i < acceptance->marks_end; i++) {
            HG_PROMELA_PRINT(promela, "  mark[%zu] = (mark[%zu] || (committed && ", i, i);
            if (monitor->marks.at[i].recurs)
                HG_PROMELA_PRINT(promela, "turn == %zu && ", turn);
            hg_promela_write_expr(promela, monitor->marks.at[i].operand);
            HG_PROMELA_PRINT(promela, "));\n");
        }
        HG_PROMELA_PRINT(promela, "  turn = turn + (committed && turn == %zu && (%s));\n", turn,
                         acceptance->condition);
        for (size_t i = first; i < acceptance->marks_end; i++)
            if (monitor->marks.at[i].recurs)
                HG_PROMELA_PRINT(promela, "  mark[%zu] = (mark[%zu] && turn == %zu);\n", i, i, turn);
    }
    HG_PROMELA_PRINT(promela, "  fair = (!wrong && turn == %zu); turn = (fair -> 0 : turn);\n",
                     monitor->conditions.count);
}

static void write_move_hook(HgPromela *promela, const HgExpr *claim, Atoms atoms, const Monitor *monitor)
{
    HG_PROMELA_PRINT(promela, "inline on_move(number) {\n  step = number;\n");
    for (size_t i = 0; i < atoms.count; i++)
        if (atoms.at[i]->op >= HG_OP_NEXT)
            write_subformula_update(promela, atoms.at[i], i);
    HG_PROMELA_PRINT(promela, "  wrong = (wrong || (%s", claim == NULL ? "blocked" : "!started && ");
    if (claim != NULL)
        hg_promela_write_expr(promela, claim);
    HG_PROMELA_PRINT(promela, "));\n");
    write_monitor(promela, monitor);
    for (size_t i = 0; i < atoms.count; i++)
        HG_PROMELA_PRINT(promela, "  found[%zu] = 0;\n", i);
    HG_PROMELA_PRINT(promela, "  started = true; observed = false\n}\n");
}

static void write_run_claim(HgPromela *promela, const HgQuery *query)
{
    HgArena *arena = promela->writer.context->scratch;
    Monitor monitor = {0};
    Atoms atoms = {0};
    HG_EACH (hypothesis, query->hypotheses)
        add_acceptance_condition(promela, &monitor, "blocked || ", hypothesis->formula);
    bool must_commit = false;
    HG_EACH (mark, monitor.marks) {
        collect_atoms(promela, &atoms, mark->operand);
        must_commit |= !mark->recurs;
    }
    if (query->claim != NULL)
        collect_atoms(promela, &atoms, query->claim);
    HG_EACH (atom, atoms)
        if ((*atom)->op > HG_OP_NEXT)
            add_acceptance_condition(promela, &monitor, "", build_eventuality_condition(arena, *atom));

    HG_PROMELA_PRINT(promela,
                     "hidden int step;\nbit started, observed, blocked, wrong, fair, committed = %d;\n"
                     "byte mark[%zu], guessed[%zu];\nint turn;\n",
                     !must_commit, MAX(monitor.marks.count, 1), MAX(atoms.count, 1));
    promela->property_cells = MAX(promela->property_cells, monitor.marks.count + 2 * atoms.count);
    /* observe() runs once between two moves, and fixes the configuration in which enabledness is evaluated.
     */
    open_observer(promela, atoms, true);
    HG_PROMELA_PRINT(promela, "  observed = true\n}\n");
    write_move_hook(promela, query->claim, atoms, &monitor);
    HG_PROMELA_PRINT(promela, "inline on_blocked() { blocked = true; on_move(0) }\n"
                              "#define MAY_MOVE (FITS && observed && !wrong)\n"
                              "#define WATCH :: atomic { FITS && !observed && !wrong -> observe() } \\\n"
                              "              :: d_step { observed && !committed -> committed = true }\n"
                              "ltl claim { <> [] !fair }\n");
}

void hg_promela_write_properties(HgPromela *promela)
{
    const HgModel *model = promela->writer.model;
    HG_PROMELA_PRINT(promela, "\n#if 0\n");
    HG_EACH (property, model->properties) {
        if (get_unsupported_reason(promela->writer.model, property) != NULL ||
            property->kind == HG_CLAIM_IN_RANGE)
            continue;
        const HgQuery *query = hg_query_new(promela->writer.context->scratch, model, property);
        promela->computed = NULL;
        HG_PROMELA_PRINT(promela, "\n#elif defined(%s)\n", format_switch_name(promela, property));
        if (query->kind == HG_QUERY_STATE)
            write_state_claim(promela, query->target);
        else if (query->kind == HG_QUERY_DEADLOCK)
            write_deadlock_claim(promela);
        else
            write_run_claim(promela, query);
    }
    HG_PROMELA_PRINT(promela, "\n#else\n#define WATCH\n%sinline on_blocked() { skip }\n#endif\n", IDLE_HOOKS);
    promela->computed = NULL;
}
