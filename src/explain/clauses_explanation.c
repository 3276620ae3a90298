/* The proof kind "clauses": the cubes as formulas, and for a temporal claim the outline of the argument. */
#include "checker/clauses/clauses_checker.h"
#include "explain/exclusion.h"
#include "model/names.h"
#include "property/circuit/target.h"

enum { MAX_GATE_DEPTH = 4 };

/* That `variable` has one of `values`. */
typedef struct {
    HgIndex variable;
    uint64_t values;
} ValueTest;

typedef struct {
    HgExclusion exclusion;
    const HgSymbolicSystem *system;
    ValueTest *latch_tests; /* for each latch node, the values with which it is true */
} Translator;

static void index_latches(Translator *translator)
{
    const HgSymbolicSystem *system = translator->system;
    translator->latch_tests =
        HG_NEW(translator->exclusion.context->arena, ValueTest, system->circuit->latch_count + 1);
    for (HgIndex variable = 0; variable < system->variables.count; variable++) {
        const HgSignals values = system->variables.at[variable].values;
        for (size_t value = 0; value < values.count; value++)
            if (values.at[value] % 2 == 0)
                translator->latch_tests[values.at[value] / 2] =
                    (ValueTest){.variable = variable, .values = UINT64_C(1) << value};
    }
}

/* Value 0 of a cell is "empty", and value i is letter i - 1 of the channel's alphabet. */
static const char *format_cell_test(Translator *translator, ValueTest test)
{
    const HgSymbolicSystem *system = translator->system;
    HgArena *arena = translator->exclusion.context->arena;
    HgIndex channel = 0;
    while (!hg_span_has(system->channel_variables[channel], test.variable))
        channel++;
    const char *name = system->model->channels.at[channel].name;
    const HgIndex position = test.variable - system->channel_variables[channel].first + 1;
    const bool is_negated = __builtin_popcountll(test.values) > 1 &&
                            __builtin_popcountll(test.values) * 2 > (int)system->alphabets[channel].count + 1;
    GString *out = hg_arena_new_string(arena);
    for (size_t value = 0; value <= system->alphabets[channel].count; value++) {
        if ((test.values >> value & 1) == is_negated)
            continue;
        g_string_append(out, out->len > 0 ? " || " : "");
        if (value == 0) {
            g_string_append_printf(out, "len(%s) < %u", name, position);
            continue;
        }
        const HgLetter letter = system->alphabets[channel].at[value - 1];
        if (system->channel_variables[channel].count == 1) {
            g_string_append(
                out, hg_exclusion_format_subword(&translator->exclusion, channel, (HgWord){&letter, 1}));
        } else {
            translator->exclusion.limitation = "it tests the message at a position of a channel";
            g_string_append_printf(out, "message %u of %s is ", position, name);
            hg_format_letter(out, system->model, letter);
        }
    }
    return hg_arena_printf(arena, "%s(%s)", is_negated ? "!" : "", out->len > 0 ? out->str : "false");
}

/* A flag is set wherever its word is a subword, so a cube that needs it set is excluded with `has` too. */
static HgCubeLiteral translate_test(Translator *translator, ValueTest test)
{
    const HgStateVariable *variable = &translator->system->variables.at[test.variable];
    test.values &= UINT64_MAX >> (HG_MAX_VARIABLE_VALUES - variable->values.count);
    if (test.variable < translator->system->model->slots.count)
        return (HgCubeLiteral){.slot = test.variable, .values = test.values};
    if (variable->flag.word.count == 0)
        return (HgCubeLiteral){.text = format_cell_test(translator, test)};
    const char *text =
        hg_exclusion_format_subword(&translator->exclusion, variable->flag.channel, variable->flag.word);
    if (test.values == 2)
        return (HgCubeLiteral){.text = text};
    translator->exclusion.has_negated_flag = true;
    return (HgCubeLiteral){.text = hg_arena_printf(translator->exclusion.context->arena, "!(%s)", text)};
}

/* Negation is pushed to the latches, so that each flag appears with its polarity in the cube. */
static HgCubeLiteral translate_signal(Translator *translator, HgSignal signal, size_t depth)
{
    HgExclusion *exclusion = &translator->exclusion;
    const HgCircuit *circuit = translator->system->circuit;
    const bool is_negated = signal % 2 == 1;
    hg_budget_charge(exclusion->context->budget, 4);
    if (signal / 2 == 0)
        return (HgCubeLiteral){.text = is_negated ? "true" : "false"};
    if (signal / 2 <= circuit->latch_count) {
        ValueTest test = translator->latch_tests[signal / 2];
        test.values = is_negated ? ~test.values : test.values;
        return translate_test(translator, test);
    }
    if (depth == MAX_GATE_DEPTH) {
        exclusion->limitation = "subformulas are left out, at each ...";
        return (HgCubeLiteral){.text = "..."};
    }
    const HgGate gate = circuit->nodes.at[signal / 2];
    const uint32_t threshold = is_negated ? gate.count - gate.threshold + 1 : gate.threshold;
    const bool is_count = threshold > 1 && threshold < gate.count;
    const char *separator = is_count ? " + " : threshold == 1 ? " || " : " && ";
    GString *out = g_string_append_c(hg_arena_new_string(exclusion->context->arena), '(');
    HG_EACH (input, gate) {
        const char *text = hg_exclusion_format_literal(
            exclusion, translate_signal(translator, *input ^ is_negated, depth + 1));
        g_string_append_printf(out, is_count ? "%s(if %s then 1 else 0)" : "%s%s",
                               input != gate.at ? separator : "", text);
    }
    if (is_count)
        g_string_append_printf(out, " >= %u", threshold);
    return (HgCubeLiteral){.text = g_string_append_c(out, ')')->str};
}

static void explain_limit(HgCheckContext *context, size_t cube_count)
{
    hg_argument_print(
        context,
        "Each recurrence lemma says that if one kind of step is taken infinitely often, so is one of "
        "some other kinds. Together they contradict the assumptions on every infinite "
        "counterexample. An inductive invariant supports them, and excludes every state in which a "
        "counterexample could end. Left out: the lemmas, and its %s.",
        hg_format_quantity(context->arena, cube_count, "clause"));
}

/* The images of `cubes` under the symmetries, or if there are too many to print, `cubes` themselves. */
static HgCubes expand_orbits(Translator *translator, HgAutomorphisms generators, HgCubes cubes)
{
    HgArena *arena = translator->exclusion.context->arena;
    HgCubes images = {0};
    HG_EACH (cube, cubes) {
        hg_indices_normalize(cube);
        HgOrbit *orbit = hg_orbit_new(arena, generators, *cube);
        HgSignals image;
        for (size_t index = 0; hg_orbit_get_cube(orbit, index, &image); index++) {
            if (generators.count > 0 && images.count == HG_MAX_EXPLANATION_LINES) {
                translator->exclusion.omission = "the images of these disjuncts under the model's symmetries";
                return cubes;
            }
            HG_PUSH(arena, images, image);
        }
    }
    return images;
}

/* If each cube is the violation of the claim or of one of the model's lemmas, names those and returns true.
 */
static bool explain_lemma_induction(HgCheckContext *context, const HgSymbolicSystem *system, HgCubes cubes)
{
    HgSignals violations = {0};
    HG_EACH (cube, cubes) {
        if (cube->count != 1)
            return false;
        if (cube->at[0] != system->target)
            HG_PUSH(context->arena, violations, cube->at[0]);
    }
    hg_indices_normalize(&violations);
    GString *names = hg_arena_new_string(context->arena);
    HgSignals matched = {0};
    bool has_lemmas = false;
    HG_EACH (property, context->model->properties) {
        if (!property->is_lemma)
            continue;
        has_lemmas = true;
        const HgSignal violation = hg_encode_formula(system, property->formula, false);
        if (hg_indices_find(violations.at, violations.count, violation) == HG_NONE)
            continue;
        g_string_append_printf(names, "%s`%s`", matched.count == 0 ? " together with the lemmas " : ", ",
                               property->name);
        HG_PUSH(context->arena, matched, violation);
    }
    hg_indices_normalize(&matched);
    if (!has_lemmas || violations.count == cubes.count || matched.count < violations.count)
        return false;
    hg_argument_print(context,
                      "The claim is inductive%s: true at the start, and preserved by every move and loss.",
                      names->str);
    hg_argument_get(context)->detail = HG_DETAIL_COMPLETE;
    return true;
}

void hg_explain_clauses(HgCheckContext *context, const json_t *proof)
{
    const HgSymbolicSystem *system = hg_proof_read_system(context, proof);
    Translator translator = {.exclusion = {.context = context}, .system = system};
    const HgCubes cubes = hg_proof_read_cubes(context, proof, system->circuit);
    if (!hg_query_is_safety(context->query)) {
        explain_limit(context, cubes.count);
        return;
    }
    if (explain_lemma_induction(context, system, cubes))
        return;
    index_latches(&translator);
    const HgCubes images =
        expand_orbits(&translator, hg_proof_read_generators(context, proof, system), cubes);
    HG_EACH (signals, images) {
        HgExcludedCube cube = {0};
        HG_EACH (signal, *signals)
            hg_exclusion_add_literal(&translator.exclusion, &cube, translate_signal(&translator, *signal, 0));
        HG_PUSH(context->arena, translator.exclusion.cubes, cube);
    }
    hg_exclusion_print(&translator.exclusion, "the clauses of the proof");
}
