/* Symmetry reduction against the reference, on the random models in which some components are
 * interchangeable, and on a mutant of each, which is nearly symmetric. */
#include "engines/symmetry/detection.h"
#include "reference/compare.h"
#include "reference/generate.h"
#include "support/models.h"
#include "support/suite.h"

enum { MODEL_COUNT = 60, MAX_SEED = 100000 };

static bool has_interchangeable_components(HgArena *arena, const RefModel *ast)
{
    bool has_array = false;
    for (int i = 0; i < ast->component_count; i++)
        has_array |= ast->components[i].members > 1;
    if (!has_array || ast->padded)
        return false;
    g_autofree char *text = ref_format_model(ast);
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    const HgDetection detection = hg_detect_symmetry(scratch, model, &(HgSymmetryRequirements){0},
                                                     (HgDetectionOptions){.max_term_count = SIZE_MAX});
    HG_EACH (component, model->components)
        if (detection.symmetry != NULL && detection.symmetry->group->slots[component->slot].arity > 0)
            return true;
    return false;
}

/* A mutation can remove the last mention of a state that a claim names. */
static bool is_loadable(const RefModel *ast)
{
    g_autofree char *text = ref_format_model(ast);
    g_autoptr(HgModel) model = hg_model_load_text("mutant.lcs", text, strlen(text), NULL, NULL);
    return model != NULL;
}

static void compare_model(HgArena *arena, const RefModel *ast, const RefSettings *settings,
                          RefStatistics *statistics)
{
    RefFailure failure = {0};
    ref_compare_verdicts(arena, ast, settings, statistics, &failure);
    CU_ASSERT_PTR_NULL(failure.problem);
    if (failure.problem != NULL) {
        g_autofree char *text = ref_format_model(ast);
        g_printerr("%s%s on p%d: %s: %s\n", text, failure.engine, failure.property, failure.problem,
                   failure.detail != NULL ? failure.detail : "");
    }
}

/* Makes a rule optional, and gives some claims an assumption on states or on reachability. */
static void extend_queries(RefModel *ast, uint32_t seed)
{
    ast->rules[seed % (uint32_t)ast->rule_count].is_optional = true;
    for (int i = 0; i < ast->property_count; i++) {
        RefProperty *property = &ast->properties[i];
        if (ref_is_random(property) || (property->assumption_count > 0 && i % 2 == 0))
            property->assumptions[0] =
                (RefAssumption){.kind = seed % 2 == 0 ? REF_STRONG_STATES : REF_HYPERFAIR};
    }
}

static void quotients_agree_with_reference(void)
{
    static const char *const engines[] = {"explore", "capacities", "sweep", "prefix-symmetric", NULL};
    static const char *const tuning[] = {"symmetry_min_states=1", "vacuity_min_ms=0", NULL};
    const RefSettings settings = {.engines = engines,
                                  .threads = 1,
                                  .timeout = 0.02,
                                  .retry_timeout = 5,
                                  .certify = true,
                                  .mutants = 1,
                                  .certificate_mutants = 1,
                                  .tuning = tuning};
    RefEngineStatistics counts[G_N_ELEMENTS(engines)] = {0};
    RefStatistics statistics = {.engines = counts};
    int model_count = 0;
    for (uint32_t seed = 0; model_count < MODEL_COUNT && seed < MAX_SEED; seed++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        RefModel ast = (model_count % 4 == 0 ? ref_generate_symmetric_model
                                             : ref_generate_model)(arena, seed, REF_ALL_CLAIMS);
        if (!has_interchangeable_components(arena, &ast))
            continue;
        if (++model_count % 3 == 0)
            extend_queries(&ast, seed);
        compare_model(arena, &ast, &settings, &statistics);
        const RefModel mutant = ref_mutate_model(arena, &ast, seed);
        if (is_loadable(&mutant))
            compare_model(arena, &mutant, &settings, &statistics);
    }
    CU_ASSERT_EQUAL(model_count, MODEL_COUNT);
    for (size_t i = 0; engines[i] != NULL; i++) {
        g_print("%s: %" G_GUINT64_FORMAT " answers up to symmetry\n", engines[i], counts[i].symmetric);
        CU_ASSERT(counts[i].symmetric >= MODEL_COUNT / 10);
    }
}

TEST_MAIN(TEST(quotients_agree_with_reference))
