#include "frontend/ccs/sequential_process.h"

/* A term under the composition of the renamings around it, so that recursion through those stays finite. */
typedef struct {
    const HgCcsTerm *term;
    uintptr_t renaming; /* a key of `renamings` */
} Closure;

typedef struct {
    HgTermCounter *terms;
    HgArena *arena;
    const HgCcsFile *file;
    HgIntern *states, *state_names;
    HgIntern *renamings; /* lists of HgCcsRenaming, sorted, with the names that change */
    HgCcsAutomaton automaton;
} Unfolding;

HgIndex hg_ccs_rename(const HgCcsTerm *term, HgIndex name)
{
    HG_EACH (renaming, term->renamings)
        if (renaming->old_name == name)
            return renaming->new_name;
    return name;
}

void hg_ccs_check_unfolding(HgParseContext *context, const HgCcsTerm *term, uint32_t depth)
{
    if (depth > 2 * HG_MAX_NESTING)
        hg_parse_fail(
            context, term->location,
            "the recursion here passes through `|` or is not guarded by a prefix, or nests more than %d deep",
            2 * HG_MAX_NESTING);
}

static HgCcsTerm view_renaming(const Unfolding *self, Closure closure)
{
    return (HgCcsTerm){
        .renamings = {
            (HgCcsRenaming *)hg_intern_get_key(self->renamings, (HgIndex)closure.renaming),
            hg_intern_get_key_size(self->renamings, (HgIndex)closure.renaming) / sizeof(HgCcsRenaming), 0}};
}

/* The closure of the operand of a RENAMING. */
static Closure enter_renaming(Unfolding *self, Closure closure)
{
    const HgCcsTerm outer = view_renaming(self, closure);
    HgIndices names = {0};
    HG_EACH (renaming, outer.renamings)
        HG_PUSH(self->arena, names, renaming->old_name);
    HG_EACH (renaming, closure.term->renamings)
        HG_PUSH(self->arena, names, renaming->old_name);
    hg_indices_normalize(&names);
    hg_count_terms(self->terms, names.count + names.count * names.count / 64);
    HgCcsRenaming *composed = HG_NEW(self->arena, HgCcsRenaming, names.count);
    size_t count = 0;
    HG_EACH (name, names) {
        composed[count] = (HgCcsRenaming){*name, hg_ccs_rename(&outer, hg_ccs_rename(closure.term, *name))};
        count += composed[count].new_name != *name;
    }
    return (Closure){closure.term->operands.at[0],
                     hg_intern(self->renamings, composed, count * sizeof *composed)};
}

/* Replaces identifiers by their bodies and enters renamings. Sets `name` to the last identifier, if any. */
static Closure normalize_closure(Unfolding *self, Closure closure, uint32_t *depth, HgIndex *name)
{
    for (;; hg_ccs_check_unfolding(self->terms->context, closure.term, ++*depth)) {
        if (closure.term->kind == HG_CCS_IDENTIFIER)
            closure.term = self->file->definitions.at[ *name = closure.term->name].body;
        else if (closure.term->kind == HG_CCS_RENAMING)
            closure = enter_renaming(self, closure);
        else
            return closure;
    }
}

/* A state is named after its definition, or else is numbered within the one that it is part of. */
static HgIndex intern_state(Unfolding *self, Closure closure, const char *enclosing_name)
{
    HgIndex definition = HG_NONE;
    closure = normalize_closure(self, closure, &(uint32_t){0}, &definition);
    const HgIndex state = hg_intern(self->states, &closure, sizeof closure);
    if (state < self->automaton.state_names.count)
        return state;
    hg_count_terms(self->terms, HG_TERMS_PER_NAME);
    const char *base = definition != HG_NONE
                           ? hg_ccs_get_name(self->arena, self->file->definition_names, definition)
                           : hg_arena_strndup(self->arena, enclosing_name, strcspn(enclosing_name, "."));
    const HgIndex base_count = hg_intern_get_count(self->state_names);
    const char *name = hg_intern(self->state_names, base, strlen(base)) == base_count
                           ? base
                           : hg_arena_printf(self->arena, "%s.%u", base, state);
    HG_PUSH(self->arena, self->automaton.state_names, name);
    return state;
}

static void add_transitions(Unfolding *self, HgIndex source, Closure closure, uint32_t depth)
{
    closure = normalize_closure(self, closure, &depth, &(HgIndex){0});
    const HgCcsTerm *term = closure.term, renaming = view_renaming(self, closure);
    hg_count_terms(self->terms, HG_TERMS_PER_NODE + renaming.renamings.count / 64);
    if (term->kind == HG_CCS_PARALLEL)
        hg_parse_fail(
            self->terms->context, term->location,
            "this `|` is under a prefix, a choice or a signal; every component must exist from the start");
    if (term->kind != HG_CCS_CHOICE) {
        HgCcsTransition transition = {source, source,
                                      term->kind == HG_CCS_PREFIX ? term->action : HG_CCS_EMISSION,
                                      hg_ccs_rename(&renaming, term->name), term->location};
        const bool is_restricted = transition.name == HG_NONE && transition.action != HG_CCS_TAU;
        if (!is_restricted && term->kind == HG_CCS_PREFIX)
            transition.target = intern_state(self, (Closure){term->operands.at[0], closure.renaming},
                                             self->automaton.state_names.at[source]);
        if (!is_restricted)
            HG_PUSH(self->arena, self->automaton.transitions, transition);
    }
    hg_ccs_check_unfolding(self->terms->context, term, depth);
    for (size_t i = 0; term->kind != HG_CCS_PREFIX && i < term->operands.count; i++)
        add_transitions(self, source, (Closure){term->operands.at[i], closure.renaming}, depth + 1);
}

HgCcsAutomaton hg_ccs_build_automaton(HgTermCounter *terms, const HgCcsFile *file, const HgCcsTerm *process)
{
    HgArena *arena = terms->context->scratch;
    Unfolding self = {.terms = terms,
                      .arena = arena,
                      .file = file,
                      .states = hg_intern_new(arena, sizeof(Closure)),
                      .state_names = hg_intern_new(arena, 0),
                      .renamings = hg_intern_new(arena, 0)};
    intern_state(&self, (Closure){process, hg_intern(self.renamings, "", 0)}, "Process");
    for (HgIndex state = 0; state < self.automaton.state_names.count; state++)
        add_transitions(&self, state, *(const Closure *)hg_intern_get_key(self.states, state), 0);
    return self.automaton;
}
