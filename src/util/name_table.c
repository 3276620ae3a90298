#include "util/name_table.h"

#include "util/suggestion.h"

const char *hg_name_table_add(HgParseContext *context, HgIntern *names, HgToken name)
{
    if (!hg_intern_add(names, name.text, name.length))
        hg_parse_fail(context, name.location, "'%.*s' is declared twice", HG_TOKEN_SHOW(name));
    return hg_arena_strndup(context->arena, name.text, name.length);
}

HgIndex hg_name_table_resolve(HgParseContext *context, const HgIntern *names, HgToken name, const char *kind)
{
    const HgIndex found = hg_intern_find(names, name.text, name.length);
    if (found != HG_NONE)
        return found;
    HgArena *scratch = context->scratch;
    HgSuggestion suggestion = {.name = hg_arena_strndup(scratch, name.text, name.length)};
    for (HgIndex i = 0; i < hg_intern_get_count(names); i++)
        hg_suggestion_offer(&suggestion, hg_arena_strndup(scratch, hg_intern_get_key(names, i),
                                                          hg_intern_get_key_size(names, i)));
    if (suggestion.best == NULL)
        hg_parse_fail(context, name.location, "unknown %s '%.*s'", kind, HG_TOKEN_SHOW(name));
    hg_parse_fail(context, name.location, "unknown %s '%.*s'; did you mean '%s'?", kind, HG_TOKEN_SHOW(name),
                  suggestion.best);
}
