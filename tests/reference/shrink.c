/* The edits of a model are numbered in traversal order. Each traversal applies one of them. */
#include "reference/shrink.h"

typedef struct {
    HgArena *arena;
    int edits_to_skip; /* the number of edits to skip; negative once an edit has been applied */
} Editor;

static bool select_edit(Editor *editor, bool applicable)
{
    return applicable && editor->edits_to_skip >= 0 && editor->edits_to_skip-- == 0;
}

#define SIMPLIFY(editor, field, simplest)                                                                    \
    do {                                                                                                     \
        if (select_edit(editor, (field) != (simplest)))                                                      \
            (field) = (simplest);                                                                            \
    } while (0)

/* Drops any one of the items from `first` on, as long as more than `min_count` are there. */
static void drop_one(Editor *editor, gpointer items, size_t size, int *count, int first, int min_count)
{
    for (int i = first; i < *count; i++)
        if (select_edit(editor, *count > min_count))
            memmove((char *)items + i * size, (char *)items + (i + 1) * size, (size_t)(--*count - i) * size);
}

#define DROP_ONE(editor, items, count, min_count)                                                            \
    drop_one(editor, items, sizeof *(items), &(count), 0, min_count)

static const RefTerm *edit_term(Editor *editor, const RefTerm *term, bool may_replace);

static const RefTerm *edit_operands(Editor *editor, const RefTerm *term)
{
    RefTerm copy = *term;
    if (term->op == REF_BLOCK || term->op == REF_HAS || term->op == REF_SEND || term->op == REF_RECEIVE) {
        DROP_ONE(editor, copy.args, copy.count, term->op == REF_BLOCK ? 0 : 1);
        if (copy.count < term->count)
            copy.args[copy.count] = NULL;
    }
    const bool keeps_first_operator =
        term->op == REF_ASSIGN || term->op == REF_ALL_PATHS || term->op == REF_SOME_PATH;
    for (int i = 0; i < copy.count && term->op != REF_ENABLED; i++)
        copy.args[i] = edit_term(editor, copy.args[i], !keeps_first_operator || i > 0);
    copy.index = edit_term(editor, copy.index, true);
    return editor->edits_to_skip >= 0 ? term : ref_term_new(editor->arena, copy);
}

/* With `may_replace`, the term itself may give way to a constant or an operand. */
static const RefTerm *edit_term(Editor *editor, const RefTerm *term, bool may_replace)
{
    if (term == NULL || term->op == REF_CONSTANT || editor->edits_to_skip < 0)
        return term;
    for (int value = 0; may_replace && term->sort < REF_ACTION && value <= (term->sort <= REF_INT); value++)
        if (select_edit(editor, true))
            return ref_constant_new(editor->arena, term->sort, value);
    if (select_edit(editor,
                    may_replace && term->type != NULL && term->op != REF_DOMAIN && term->op != REF_RANGE))
        return ref_term_new(editor->arena, (RefTerm){.op = REF_CONSTANT,
                                                     .sort = REF_VALUE,
                                                     .type = term->type,
                                                     .value = term->type->values[0]});
    const bool is_quantified = term->op == REF_ALL_PATHS || term->op == REF_SOME_PATH;
    for (int i = 0; may_replace && term->sort != REF_ACTION && !is_quantified && i < term->count; i++)
        if (select_edit(editor, term->args[i]->sort == term->sort && term->args[i]->type == term->type))
            return term->args[i];
    if (select_edit(editor, (term->op == REF_BRANCH || term->op == REF_LOOP) && term->args[1]->count == 1))
        return term->args[1]->args[0];
    return edit_operands(editor, term);
}

static void edit_property(Editor *editor, RefProperty *property)
{
    SIMPLIFY(editor, property->named_set, false);
    if (!ref_is_random(property))
        DROP_ONE(editor, property->assumptions, property->assumption_count, 0);
    for (int i = 0; i < property->assumption_count; i++) {
        const RefTerm *term = property->assumptions[i].term;
        const bool connective =
            property->assumptions[i].kind == REF_FORMULA && term->op >= REF_NOT && term->op <= REF_IMPLIES;
        for (int side = 0; connective && side < term->count; side++)
            SIMPLIFY(editor, property->assumptions[i].term, term->args[side]);
    }
    property->term =
        edit_term(editor, property->term, property->claim != REF_CLAIM_BOUNDED && !ref_is_random(property));
}

static void edit_rule(Editor *editor, RefRule *rule)
{
    rule->guard = edit_term(editor, rule->guard, true);
    rule->actions = edit_term(editor, rule->actions, false);
    SIMPLIFY(editor, rule->is_optional, false);
    SIMPLIFY(editor, rule->choices, 1);
    SIMPLIFY(editor, rule->label, REF_NONE);
    SIMPLIFY(editor, rule->sources, rule->sources & -rule->sources);
    SIMPLIFY(editor, rule->sources, 1);
    SIMPLIFY(editor, rule->target, 0);
}

static void edit_channel(Editor *editor, RefChannel *channel)
{
    SIMPLIFY(editor, channel->initial, 0);
    SIMPLIFY(editor, channel->initial, channel->initial & 7);
    SIMPLIFY(editor, channel->open, false);
    SIMPLIFY(editor, channel->unordered, false);
    SIMPLIFY(editor, channel->duplicating, false);
    SIMPLIFY(editor, channel->capacity, 0);
}

static bool last_component_is_idle(const RefModel *ast)
{
    bool idle = ast->component_count > 1;
    for (int r = 0; r < ast->rule_count; r++)
        idle &= ast->rules[r].component < ast->component_count - 1;
    for (int v = 0; v < ast->variable_count; v++)
        idle &= ast->variables[v].owner < ast->component_count - 1;
    return idle;
}

static void edit_declarations(Editor *editor, RefModel *ast)
{
    SIMPLIFY(editor, ast->function, NULL);
    SIMPLIFY(editor, ast->has_data, false);
    SIMPLIFY(editor, ast->bound, 0);
    ast->variable_count -= select_edit(editor, ast->variable_count > 0);
    ast->channel_count -= select_edit(editor, ast->channel_count > 0);
    ast->component_count -= select_edit(editor, last_component_is_idle(ast));
    for (int c = 0; c < ast->channel_count; c++)
        edit_channel(editor, &ast->channels[c]);
    for (int c = 0; c < ast->component_count; c++) {
        SIMPLIFY(editor, ast->components[c].action, NULL);
        ast->components[c].action = edit_term(editor, ast->components[c].action, false);
        SIMPLIFY(editor, ast->components[c].final, 0);
        SIMPLIFY(editor, ast->components[c].initial, 1);
        SIMPLIFY(editor, ast->components[c].members, 1);
    }
}

static void edit_model(Editor *editor, RefModel *ast)
{
    DROP_ONE(editor, ast->properties, ast->property_count, 1);
    for (int p = 0; p < ast->property_count; p++)
        edit_property(editor, &ast->properties[p]);
    SIMPLIFY(editor, ast->padded, false);
    drop_one(editor, ast->rules, sizeof *ast->rules, &ast->rule_count, ast->padded, 0);
    for (int r = 0; r < ast->rule_count; r++)
        edit_rule(editor, &ast->rules[r]);
    edit_declarations(editor, ast);
}

RefModel ref_shrink_model(HgArena *arena, RefModel ast, bool (*fails)(const RefModel *ast, gpointer data),
                          gpointer data)
{
    bool shrunk = false;
    for (int edit = 0;;) {
        Editor editor = {arena, edit};
        RefModel smaller = ast;
        edit_model(&editor, &smaller);
        if (editor.edits_to_skip >= 0 && !shrunk)
            return ast;
        if (editor.edits_to_skip >= 0) {
            shrunk = false;
            edit = 0;
        } else if (fails(&smaller, data)) {
            ast = smaller;
            shrunk = true;
        } else {
            edit++;
        }
    }
}
