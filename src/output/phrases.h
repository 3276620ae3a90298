/* Descriptions shared by the text, chart and HTML output. Each function appends plain text. */
#pragma once

#include "output/event_iterator.h"
#include "verify/decide.h"

/* "abp.lcs:12"; nothing if the location has no source. */
void hg_describe_location(GString *out, HgLocation location);
/* "Sender.send(k=1)", and for a handshake "Sender.go & Receiver#2". */
void hg_describe_rules(GString *out, const HgModel *model, HgIndex rule, HgIndex partner);
/* The same for one rule, without its component. */
void hg_describe_bare_rule(GString *out, const HgModel *model, HgIndex rule);
/* Returns the position after the first `;` of the .lcs `text` outside comments and quoted names, or its end.
 */
const char *hg_find_statement_end(const char *text);
/* The whole text of a rule, on as many lines as it has. An imported rule is translated to the .lcs language.
 */
void hg_describe_rule_source(GString *out, const HgModel *model, const HgRule *rule);
/* "a b c", with the middle of a long word left out; in a net, the number of tokens. */
void hg_describe_word(GString *out, const HgModel *model, HgWord word);
/* "down: [a b]", with braces if it is unordered; in a net, "p: 2". */
void hg_describe_contents(GString *out, const HgConfig *config, HgIndex index, bool whole);
/* "data(0)", or "2 × token". */
void hg_describe_message(GString *out, const HgModel *model, const HgEvent *event);
/* A slot's name without its component's. */
const char *hg_slot_get_short_name(const HgModel *model, HgIndex index);

/* "holds vacuously (only with --bound 3)" */
void hg_describe_verdict(GString *out, const HgResult *result);
/* "priorities", "guards" or both, if the model omits those of its file; otherwise NULL. */
const char *hg_describe_omissions(const HgModel *model);
/* Whether the verdict may be another with what the model omits. */
bool hg_verdict_depends_on_omissions(const HgModel *model, const HgProperty *property, HgVerdict verdict);
/* "counterexample: 2 moves, then a loop of 3" */
void hg_describe_run_title(GString *out, const HgResult *result);
/* For a violated invariant, its failing conjunct and bindings. Otherwise, or if it has only one, nothing. */
void hg_describe_cause(GString *out, const HgRun *run, const HgQuery *query);
/* A sentence on how the run ends. `query` may be NULL. */
void hg_describe_ending(GString *out, const HgRun *run, const HgReplay *replay, const HgQuery *query);

/* How a loop meets its assumptions: a line for each task, or for each way when an assumption has many. */
typedef struct {
    const HgAssumption *assumption;
    const char *text;
} HgFairnessLine;
typedef HG_VECTOR(HgFairnessLine) HgFairnessLines;
HgFairnessLines hg_describe_fairness(HgArena *arena, const HgReplay *replay);
