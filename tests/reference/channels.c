/* What steps and losses do to the contents of channels. */
#include "reference/semantics.h"

int ref_get_capacity(const RefModel *ast, int queue)
{
    const int declared = ref_get_channel(ast, queue)->capacity;
    return declared > 0 ? declared : ast->bound;
}

bool ref_is_subword(RefWord part, RefWord whole)
{
    for (; whole != 0; whole >>= 3)
        if ((part & 7) == (whole & 7))
            part >>= 3;
    return part == 0;
}

RefWord ref_normalize_word(const RefModel *ast, int queue, RefWord word)
{
    if (!ref_get_channel(ast, queue)->unordered)
        return word;
    RefWord sorted = 0;
    for (int letter = 0; letter < REF_LETTERS; letter++)
        for (RefWord rest = word; rest != 0; rest >>= 3)
            if (ref_get_letter(rest, 0) == letter)
                sorted = ref_append_letter(sorted, letter);
    return sorted;
}

void ref_list_loss_results(HgArena *arena, const RefModel *ast, int queue, RefWord word, RefWords *left)
{
    if (ref_get_channel(ast, queue)->kind != REF_LOSSY) {
        HG_PUSH(arena, *left, word);
        return;
    }
    /* A letter extends only the subwords that are new since it last came, so none is repeated. */
    size_t extended[REF_LETTERS];
    for (int letter = 0; letter < REF_LETTERS; letter++)
        extended[letter] = left->count;
    HG_PUSH(arena, *left, 0);
    for (; word != 0; word >>= 3) {
        const int letter = ref_get_letter(word, 0);
        for (const size_t known = left->count; extended[letter] < known; extended[letter]++)
            HG_PUSH(arena, *left, ref_append_letter(left->at[extended[letter]], letter));
    }
}

/* False if `letter` is not there to be received. */
static bool remove_letter(const RefChannel *channel, int letter, RefWord *contents)
{
    for (int i = 0; i < ref_get_length(*contents) && (i == 0 || channel->unordered); i++) {
        if (ref_get_letter(*contents, i) == letter) {
            *contents = ref_concat_words(*contents & (((RefWord)1 << 3 * i) - 1), *contents >> 3 * (i + 1));
            return true;
        }
    }
    return false;
}

bool ref_apply_step(const RefModel *ast, const RefStep *step, int queue, RefWord *contents)
{
    const RefChannel *channel = ref_get_channel(ast, queue);
    if (channel->kind == REF_SYNC)
        return true;
    if (step->tests[queue] && *contents != 0)
        return false;
    RefWord rest = *contents;
    for (RefWord remaining = step->receives[queue]; remaining != 0; remaining >>= 3)
        if (!remove_letter(channel, ref_get_letter(remaining, 0), &rest))
            return false;
    *contents = ref_normalize_word(
        ast, queue, ref_concat_words(channel->duplicating ? *contents : rest, step->sends[queue]));
    const int capacity = ref_get_capacity(ast, queue);
    return channel->kind == REF_LOSSY || capacity == 0 || ref_get_length(*contents) <= capacity;
}

bool ref_is_enabled(const RefModel *ast, const RefStep *step, const RefWord *contents)
{
    for (int queue = 0; queue < ref_count_queues(ast); queue++)
        if (!ref_apply_step(ast, step, queue, &(RefWord){contents[queue]}))
            return false;
    return !step->faulty;
}

void ref_list_step_results(HgArena *arena, const RefModel *ast, const RefStep *step, int queue,
                           RefWord contents, RefWords *results)
{
    results->count = 0;
    ref_list_loss_results(arena, ast, queue, contents, results);
    size_t kept = 0;
    for (size_t i = 0; i < results->count; i++)
        if (ref_apply_step(ast, step, queue, &results->at[i]))
            results->at[kept++] = results->at[i];
    results->count = kept;
}
