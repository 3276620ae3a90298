/* The events of a claim. A condition is evaluated before the step, so it guesses them. A path whose step
 * contradicts a guess is then dropped. */
#include "property/parameterized/views/view_analysis.h"

bool hg_view_guess_event(HgViewAnalysis *self, const HgIrExpr *atom)
{
    HgViewPath *path = &self->path;
    const HgIrExpr *selection = atom->args.at[0];
    HgViewGuess guess = {.atom = atom};
    HG_EACH (operand, atom->args) {
        for (uint32_t i = 0; i < (*operand)->args.count; i++) {
            const HgAbstractValue value = hg_view_evaluate(self, (*operand)->args.at[i]);
            const HgViewDomain domain = hg_view_get_domain(self, (*operand)->symbol->dimensions.at[i]);
            path->is_uncertain |= !hg_view_domain_contains(self, &domain, value);
            guess.subscripts[(*operand == selection ? 0 : selection->symbol->dimensions.count) + i] = value;
        }
    }
    if (path->has_no_step)
        return false;
    guess.value = hg_view_choose(self, 2);
    HG_PUSH(self->arena, path->guesses, guess);
    return guess.value;
}

static bool test_side(HgViewAnalysis *self, const HgViewGuess *guess, const HgViewSide *side)
{
    const HgIrExpr *selection = guess->atom->args.at[0];
    return side->component == selection->symbol &&
           (guess->atom->symbol == NULL || guess->atom->symbol == side->rule->label) &&
           hg_view_test_all_equal(self, guess->subscripts, side->values, selection->args.count);
}

void hg_view_observe_transfer(HgViewAnalysis *self, bool is_receive, const HgCellTable *letters,
                              const HgAbstractValue *subscripts)
{
    const size_t rank = letters->symbol->dimensions.count;
    HG_EACH (guess, self->path.guesses) {
        const HgIrExpr *atom = guess->atom, *selection = atom->args.at[0];
        guess->is_observed =
            guess->is_observed ||
            (atom->op == (is_receive ? HG_OP_RECEIVED : HG_OP_SENT) && selection->symbol == letters->symbol &&
             hg_view_test_all_equal(self, guess->subscripts, subscripts, selection->args.count) &&
             (atom->args.count == 1 ||
              (atom->args.at[1]->symbol == letters->message &&
               hg_view_test_all_equal(self, guess->subscripts + rank, subscripts + rank,
                                      letters->dimensions.count - rank))));
    }
}

bool hg_view_confirm_guesses(HgViewAnalysis *self)
{
    const HgViewPath *path = &self->path;
    HG_EACH (guess, path->guesses) {
        const bool is_transfer = guess->atom->op != HG_OP_TAKES;
        for (uint32_t i = 0; !is_transfer && i < path->side_count; i++)
            guess->is_observed = guess->is_observed || test_side(self, guess, &path->sides[i]);
        /* Handshakes, and the iterations for indices without a slot, are not observed. */
        const bool may_be_unobserved =
            is_transfer &&
            (path->is_sealed || hg_view_get_table(self, guess->atom->args.at[0]->symbol)->channel.is_sync);
        if (guess->value ? !guess->is_observed && !may_be_unobserved : guess->is_observed)
            return false;
    }
    return true;
}
