/* Evaluation of atoms on channel contents, and of expressions in a configuration. */
#include "model/eval.h"

/* Subset simulation of a pattern's automaton. Each array is a set of states. */
typedef struct {
    const HgPattern *pattern;
    bool *current, *next, *checkpoint;
} Matcher;

static void read_letter(Matcher *self, HgLetter letter)
{
    bool *next = memset(self->next, 0, self->pattern->state_count);
    HG_EACH (edge, self->pattern->edges)
        next[edge->to] |=
            self->current[edge->from] && (edge->letter == letter || edge->letter == HG_WILDCARD);
    self->next = self->current;
    self->current = next;
}

/* Reads letter 0 `count` times. Brent's cycle detection on the state sets skips whole periods. */
static void read_tokens(Matcher *self, uint32_t count)
{
    const size_t states = self->pattern->state_count;
    for (uint32_t period = 0, max_period = 0; count > 0;) {
        if (period == max_period) {
            memcpy(self->checkpoint, self->current, states);
            max_period = 2 * max_period + 1;
            period = 0;
        }
        read_letter(self, 0);
        count--;
        period++;
        if (memcmp(self->checkpoint, self->current, states) == 0)
            count %= period;
    }
}

static bool match_pattern(const HgPattern *pattern, const HgWord *contents)
{
    const size_t count = pattern->state_count;
    bool stack_buffer[768];
    g_autofree bool *heap_buffer = 3 * count > sizeof stack_buffer ? g_new(bool, 3 * count) : NULL;
    bool *sets = memset(heap_buffer != NULL ? heap_buffer : stack_buffer, 0, count);
    Matcher matcher = {pattern, sets, sets + count, sets + 2 * count};
    matcher.current[0] = true;
    for (HgIndex c = 0; c < pattern->channels.count; c++) {
        const HgWord word = contents[pattern->channels.first + c];
        if (c > 0)
            read_letter(&matcher, HG_SEPARATOR);
        if (word.at == NULL)
            read_tokens(&matcher, word.count);
        HG_EACH (letter, word)
            read_letter(&matcher, *letter);
    }
    for (size_t state = 0; state < count; state++)
        if (matcher.current[state] && pattern->accepting[state])
            return true;
    return false;
}

int64_t hg_eval_contents_atom(const HgExpr *atom, const HgWord *contents)
{
    if (atom->op == HG_OP_MATCHES)
        return match_pattern(atom->pattern, contents);
    const HgWord word = contents[atom->message.channels.first];
    return atom->op == HG_OP_LENGTH ? word.count : hg_contents_include(word, atom->message.word);
}

typedef struct {
    HgEval eval;
    const HgWord *contents;
} StateEval;

static int64_t eval_atom(HgEval *eval, const HgExpr *atom)
{
    return hg_eval_contents_atom(atom, ((StateEval *)eval)->contents);
}

int64_t hg_eval_configuration(const HgExpr *expr, const HgValue *values, const HgWord *contents,
                              HgFault *fault)
{
    StateEval state = {{.values = values, .atom = eval_atom}, contents};
    const int64_t value = hg_eval(&state.eval, expr);
    if (fault != NULL)
        *fault = state.eval.fault;
    return value;
}
