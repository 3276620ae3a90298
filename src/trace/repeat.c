#include "trace/repeat.h"

void hg_iteration_record_move(HgArena *arena, HgIterationEffect *effects, const HgWalk *walk)
{
    HG_EACH (transfer, walk->step->transfers) {
        HgIterationEffect *effect = &effects[transfer->channel];
        effect->tests_empty |= transfer->tests_empty || transfer->resets || transfer->inhibit_threshold != 0;
        if (hg_model_is_counter(walk->run->model, transfer->channel)) {
            effect->received.count += transfer->receives.count;
            effect->sent.count += transfer->sends.count;
            continue;
        }
        HG_APPEND(arena, effect->received, transfer->receives);
        HG_APPEND(arena, effect->sent, transfer->sends);
    }
    HG_EACH (loss, walk->config->losses)
        effects[loss->channel].has_loss = true;
}

/* The stream start.sent.sent... must be received.received..., and two periodic streams that agree for
 * the sum of their periods agree for ever (Fine and Wilf). */
bool hg_iteration_grows_reliable_channel(const HgIterationEffect *effect, HgWord start)
{
    const size_t received = effect->received.count, sent = effect->sent.count;
    if (effect->tests_empty || sent <= received)
        return false;
    for (size_t i = 0; effect->received.at != NULL && i < start.count + received + sent; i++)
        if (effect->received.at[i % received] !=
            (i < start.count ? start.at[i] : effect->sent.at[(i - start.count) % sent]))
            return false;
    return true;
}

/* Whether receiving greedily from sent.sent... consumes asymptotically less than one `sent` per iteration. */
static bool has_send_surplus(HgArena *arena, const HgIterationEffect *effect)
{
    const size_t period = effect->sent.count;
    typedef struct {
        size_t iteration, position;
    } Visit;
    Visit *visits = HG_NEW(arena, Visit, period);
    for (size_t iteration = 1, position = 0;; iteration++) {
        Visit *visit = &visits[position % period];
        if (visit->iteration != 0)
            return position - visit->position < (iteration - visit->iteration) * period;
        *visit = (Visit){iteration, position};
        HG_EACH (letter, effect->received) {
            const size_t limit = position + period;
            while (position < limit && effect->sent.at[position % period] != *letter)
                position++;
            if (position++ == limit)
                return false;
        }
        hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(position - visit->position) / 8);
    }
}

bool hg_iteration_grows_lossy_channel(HgArena *arena, const HgChannel *channel,
                                      const HgIterationEffect *effect)
{
    if (effect->tests_empty || effect->sent.count == 0)
        return false;
    /* Without a loss the contents only gain a suffix, so each receive stays enabled. A loss after a step may
     * be what brings the next receive's word to the head. */
    if (channel->duplicating && !effect->has_loss)
        return true;
    if (hg_channel_is_multiset(channel) || effect->received.at == NULL)
        return effect->sent.count > effect->received.count;
    return has_send_surplus(arena, effect);
}
