#include "engines/parameterized/member_circuit.h"

static HgFol create_random_flag(HgMemberCircuit *member)
{
    const HgFol flag = hg_fol_build_flag(member->store, member->flag_count++);
    HG_PUSH(member->store->arena, member->flags, flag / 2);
    return flag;
}

static HgFol build_threshold(HgMemberCircuit *member, HgIndex number, const HgFol *members)
{
    HgFolStore *store = member->store;
    if (member->ignores_thresholds) {
        HgFol rare[3];
        for (size_t i = 0; i < G_N_ELEMENTS(rare); i++)
            rare[i] = create_random_flag(member);
        return hg_fol_build_or(
            store, hg_fol_build_all(store, rare, G_N_ELEMENTS(rare)),
            hg_fol_build_and(store, rare[0], hg_fol_build_any(store, members, member->indices.count)));
    }
    const int64_t threshold = hg_quasi_evaluate(&member->system->thresholds.at[number], member->offset);
    if (threshold <= 0 || threshold > (int64_t)member->indices.count)
        return threshold <= 0 ? HG_FOL_TRUE : HG_FOL_FALSE;
    HgFol *at_least = HG_NEW(store->arena, HgFol, threshold + 1);
    for (int64_t count = 1; count <= threshold; count++)
        at_least[count] = HG_FOL_FALSE;
    for (size_t i = 0; i < member->indices.count; i++)
        for (int64_t count = threshold; count > 0; count--)
            at_least[count] = hg_fol_build_or(store, at_least[count],
                                              hg_fol_build_and(store, at_least[count - 1], members[i]));
    return at_least[threshold];
}

static HgFol expand_quantifier(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment)
{
    HgMemberCircuit *member = (HgMemberCircuit *)grounder;
    if (hg_fol_is_negated(formula))
        return hg_fol_negate(hg_fol_ground(grounder, hg_fol_negate(formula), environment));
    const HgFolNode *node = hg_fol_get_node(grounder->source, formula);
    HgFol *instances = HG_NEW(member->store->arena, HgFol, member->indices.count);
    for (size_t i = 0; i < member->indices.count; i++)
        instances[i] = hg_fol_ground_body(grounder, node, false, member->indices.at[i], environment);
    return node->kind == HG_FOL_EXISTS ? hg_fol_build_any(member->store, instances, member->indices.count)
                                       : build_threshold(member, node->value, instances);
}

static void compile_gates(HgMemberCircuit *member, HgFol formula, HgIndices *gates)
{
    HgArena *arena = member->store->arena;
    const HgFolNode *node = hg_fol_get_node(member->store, formula);
    HG_EXTEND(arena, member->compiled_marks, formula / 2, 0);
    if (node->kind != HG_FOL_AND || node->count == 0 ||
        member->compiled_marks.at[formula / 2] == member->compiled_count)
        return;
    member->compiled_marks.at[formula / 2] = member->compiled_count;
    for (HgIndex i = 0; i < node->count; i++)
        compile_gates(member, node->operands[i], gates);
    HG_PUSH(arena, *gates, formula / 2);
    HG_PUSH(arena, *gates, node->count);
    for (HgIndex i = 0; i < node->count; i++)
        HG_PUSH(arena, *gates, node->operands[i]);
}

static void compile_update(HgMemberCircuit *member, HgFieldUpdate update, HgFolEnvironment *environment,
                           HgCompiledCommand *compiled)
{
    const HgTemplateSystem *system = member->system;
    const HgTemplateField *field = &system->fields.at[update.field];
    HgFolTerm *arguments = environment->terms + HG_FOL_FIRST_ARGUMENT;
    for (size_t i = 0;
         hg_fol_select_tuple(member->indices.at, member->indices.count, field->arity, i, arguments); i++) {
        for (HgIndex value = field->value_count <= 2; value < field->value_count; value++) {
            const HgFol atom = hg_template_build_atom(system, member->store, update.field, value, arguments);
            const HgFol next = hg_fol_ground(&member->grounder, update.values[value], environment);
            if (next == atom)
                continue;
            compile_gates(member, next, &compiled->update_gates);
            HG_PUSH(member->store->arena, compiled->updates, {atom / 2, next});
        }
    }
}

HgFolEnvironment hg_member_create_environment(const HgMemberCircuit *member, const HgFolTerm *variables,
                                              size_t count)
{
    HgFolEnvironment environment = hg_lemma_bind_variables(variables, count);
    environment.terms[HG_FOL_LAST] = member->last;
    return environment;
}

static HgCompiledCommand compile_command(HgMemberCircuit *member, const HgTemplateCommand *command,
                                         const HgFolTerm *parameters)
{
    HgFolEnvironment environment = hg_member_create_environment(member, NULL, 0);
    for (uint64_t rest = command->parameters; rest != 0; rest &= rest - 1)
        environment.terms[__builtin_ctzll(rest)] = *parameters++;
    HgCompiledCommand compiled = {.guard = hg_fol_ground(&member->grounder, command->guard, &environment)};
    member->compiled_count++;
    compile_gates(member, compiled.guard, &compiled.guard_gates);
    for (size_t i = 0; i < command->updates.count && compiled.guard != HG_FOL_FALSE; i++)
        compile_update(member, command->updates.at[i], &environment, &compiled);
    return compiled;
}

static void create_atoms(HgMemberCircuit *member, bool are_inputs)
{
    const HgTemplateSystem *system = member->system;
    for (HgIndex index = 0; index < system->fields.count; index++) {
        const HgTemplateField *field = &system->fields.at[index];
        HgFolTerm arguments[HG_FOL_MAX_ARITY];
        if ((field->table->role == HG_TABLE_ROLE_INPUT) != are_inputs || field->value_count == 1)
            continue;
        for (size_t i = 0;
             hg_fol_select_tuple(member->indices.at, member->indices.count, field->arity, i, arguments);
             i++) {
            for (HgIndex value = field->value_count == 2; value < field->value_count; value++)
                hg_template_build_atom(system, member->store, index, value, arguments);
            if (are_inputs)
                HG_PUSH(member->store->arena, member->input_groups,
                        field->value_count == 2 ? 1 : field->value_count);
        }
    }
}

static void compile_member(HgMemberCircuit *member)
{
    const HgTemplateSystem *system = member->system;
    HgArena *arena = member->store->arena;
    create_atoms(member, false);
    member->state_end = (HgIndex)member->store->nodes.count;
    create_atoms(member, true);
    member->initial = compile_command(member, &system->initial, NULL);
    const size_t target_count = member->ignores_thresholds ? 0 : system->targets.count;
    member->target = compile_command(
        member,
        &(HgTemplateCommand){.guard = hg_fol_build_any(system->store, system->targets.at, target_count)},
        NULL);
    HG_EACH (command, system->commands) {
        HgFolTerm parameters[HG_FOL_FIRST_SKOLEM];
        const size_t count = (size_t)__builtin_popcountll(command->parameters);
        for (size_t i = 0;
             hg_fol_select_tuple(member->indices.at, member->indices.count, count, i, parameters); i++) {
            const HgCompiledCommand compiled = compile_command(member, command, parameters);
            if (compiled.updates.count > 0)
                HG_PUSH(arena, member->commands, compiled);
        }
    }
}

const HgMemberCircuit *hg_member_circuit_new(HgArena *arena, const HgTemplateSystem *system, int32_t last,
                                             HgIndex offset, bool ignores_thresholds)
{
    HgFolStore *store = hg_fol_store_new(arena, system->store->first, last);
    HgMemberCircuit *member = HG_NEW(arena, HgMemberCircuit, 1);
    *member = (HgMemberCircuit){
        .grounder = {.source = system->store, .target = store, .eliminate_quantifier = expand_quantifier},
        .system = system,
        .ignores_thresholds = ignores_thresholds,
        .store = store,
        .offset = offset,
        .last = {HG_FOL_ZERO, last}};
    for (int32_t index = system->store->first; index <= last; index++)
        HG_PUSH(arena, member->indices, {HG_FOL_ZERO, index});
    compile_member(member);
    return member;
}
