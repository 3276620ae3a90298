#include "property/partial_contents.h"

#include "model/contents.h"

HgPartialContents hg_partial_contents_new(HgArena *arena, const HgModel *model)
{
    return (HgPartialContents){HG_NEW(arena, HgWord, model->channels.count + 1),
                               HG_NEW(arena, bool, model->channels.count + 1)};
}

int64_t hg_evaluate_partial_atom(const HgPartialContents *contents, const HgExpr *atom, bool *is_unknown)
{
    const int64_t value = hg_eval_contents_atom(atom, contents->words);
    if (atom->op == HG_OP_HAS && value)
        return value;
    const HgSpan channels = hg_atom_get_channels(atom);
    for (HgIndex channel = channels.first; hg_span_has(channels, channel); channel++)
        *is_unknown |= contents->is_open[channel];
    return value;
}

bool hg_prefix_decides_comparison(const HgPartialContents *contents, const HgExpr *expr)
{
    if (expr->op < HG_OP_EQUAL || expr->op > HG_OP_AT_MOST)
        return false;
    const bool is_length_first = expr->args.at[0]->op == HG_OP_LENGTH;
    const HgExpr *length = expr->args.at[!is_length_first], *constant = expr->args.at[is_length_first];
    return length->op == HG_OP_LENGTH && constant->op == HG_OP_CONST &&
           contents->words[length->message.channels.first].count > constant->value;
}

bool hg_step_extends_run(const HgModel *model, const HgStep *step, const HgPartialContents *contents,
                         bool keeps_messages)
{
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &model->channels.at[transfer->channel];
        const bool is_lossy = channel->kind == HG_LOSSY;
        const HgWord word = is_lossy && !keeps_messages ? (HgWord){0} : contents->words[transfer->channel];
        if (!hg_transfer_is_possible(channel, transfer, word) ||
            (!is_lossy && transfer->tests_empty && contents->is_open[transfer->channel]))
            return false;
    }
    return !hg_step_is_optional(model, step);
}
