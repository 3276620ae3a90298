#include "frontend/promela/promela_reader.h"

#include "frontend/promela/lowering.h"
#include "frontend/promela/preprocess.h"

static const HgModel *seal_copy(const HgIrBuilder *builder, const HgModel *tables, HgChannelOptions options)
{
    HgModel *model = hg_model_seal_copy(builder->context, builder->context->arena, tables, options);
    model->ir = builder->ir;
    return model;
}

/* Registers the rules of `merged` as a replacement for those of `original`. */
static void add_merged_rules(HgIrBuilder *builder, const HgPmlLowering *lowering, const HgModel *original,
                             const HgModel *merged)
{
    HgArena *arena = builder->context->arena;
    bool *is_hidden = HG_NEW(arena, bool, original->slots.count);
    HG_EACH (entry, lowering->cells) {
        const HgPmlCells *cells = *entry;
        const HgPmlVariable *variable = cells->leaf != NULL ? cells->leaf->path.at[0] : NULL;
        if (variable != NULL && variable->owner != NULL && !variable->is_read_remotely && cells->is_written)
            memset(is_hidden + cells->first_slot, true, cells->count);
    }
    HG_PUSH(arena, builder->ir->merged_rules, {original->rules.at, merged, is_hidden});
}

static const HgPmlLowering *lower_program(HgIrBuilder *builder, const HgPmlProgram *program,
                                          HgChannelOptions options, const HgPmlProctype *claim,
                                          bool counts_claim)
{
    const HgPmlLowering *lowering =
        hg_pml_lower_program(builder->context, program, builder->ir->source, options, claim, counts_claim);
    if (lowering->merged != NULL)
        add_merged_rules(builder, lowering, lowering->model, lowering->merged->model);
    return lowering;
}

/* A never claim runs in lock step with the processes, so its property is about a model of its own. */
static void add_claim(HgIrBuilder *builder, const HgPmlLowering *base, const HgPmlProctype *claim)
{
    const HgModel *tables = lower_program(builder, base->program, base->options, claim, true)->model;
    HgProperty property = tables->properties.at[0];
    property.model = seal_copy(builder, tables, base->options);
    hg_pml_append_property(builder->context, base->model, property);
}

/* SPIN checks `ltl` blocks and `progress` with a claim, which `_nr_pr` counts. */
static void replace_temporal_properties(HgIrBuilder *builder, const HgPmlLowering *base)
{
    const HgModel *model = seal_copy(
        builder, lower_program(builder, base->program, base->options, NULL, true)->model, base->options);
    for (size_t i = 0; i < model->properties.count; i++) {
        HgProperty property = model->properties.at[i];
        property.model = model;
        if (property.formula != NULL && !g_str_equal(property.name, "acceptance"))
            base->model->properties.at[i] = property;
    }
}

/* A false assertion removes no step, so `in_range` is about a model without the rules that report one. */
static const HgModel *remove_assertions(HgArena *arena, const HgPmlLowering *lowering)
{
    HgModel *tables = HG_COPY(arena, HgModel, lowering->model, 1);
    tables->rules.at = HG_COPY(arena, HgRule, tables->rules.at, tables->rules.count);
    HG_EACH (index, lowering->assertion_rules) {
        tables->rules.at[*index].guard = hg_expr_new_const(arena, false);
        tables->rules.at[*index].actions.count = 0;
    }
    return tables;
}

/* Every question also decides this property, since a faulty step is missing from the model. */
static void add_range_property(HgIrBuilder *builder, const HgPmlLowering *lowering)
{
    HgParseContext *context = builder->context;
    const HgModel *tables = remove_assertions(context->arena, lowering);
    if (lowering->merged != NULL)
        add_merged_rules(builder, lowering, tables, remove_assertions(context->arena, lowering->merged));
    hg_pml_append_property(context, lowering->model,
                           (HgProperty){.name = "in_range",
                                        .model = seal_copy(builder, tables, lowering->options),
                                        .text = "in_range, apart from assertions",
                                        .kind = HG_CLAIM_IN_RANGE,
                                        .is_optional = true,
                                        .location = {lowering->source, 0}});
}

static void parse_promela(HgIrBuilder *builder, const HgLoadOptions *options)
{
    HgParseContext *context = builder->context;
    HgIr *ir = builder->ir;
    const HgSource *preprocessed = hg_pml_preprocess(context, ir, options->defines);
    const HgPmlProgram *program =
        hg_pml_parse_program(context, hg_pml_tokenize(context, ir->source, preprocessed));
    if (program->has_priorities &&
        (program->has_rendezvous || options->channels.lossy || options->channels.unbounded))
        hg_parse_fail(
            context, (HgLocation){ir->source, 0},
            "process priorities are not supported together with rendezvous channels, --lossy or --unbounded");
    const HgPmlLowering *lowering = lower_program(builder, program, options->channels, NULL, false);
    ir->ground = lowering->model;
    ir->resolver = hg_pml_new_resolver(context->arena, lowering);
    ir->reports_faults_on_request = true;
    if (program->reads_process_count &&
        (program->formulas.count > 0 || (program->label_flags & HG_PML_LABEL_PROGRESS)))
        replace_temporal_properties(builder, lowering);
    HG_EACH (proctype, program->proctypes)
        if ((*proctype)->is_claim)
            add_claim(builder, lowering, *proctype);
    if (lowering->assertion_rules.count > 0)
        add_range_property(builder, lowering);
}

const HgFormat hg_promela_format = {
    .name = "pml", .parse = parse_promela, .transcode = hg_pml_transcode, .is_preprocessed = true};
