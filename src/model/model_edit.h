/* Changing a copy of a model. Slots, channels and rules keep their numbers. */
#pragma once

#include "model/model.h"

/* A copy that owns its slots, components, rules and actions, and shares the other tables. */
HgModel *hg_model_copy_for_editing(HgArena *arena, const HgModel *model);

/* Appends a shared ghost slot of the range 0..high to a copy of a sealed model, and returns the expression
 * that reads it. The slot goes in the last control word if it fits. */
const HgExpr *hg_model_add_ghost_slot(HgArena *arena, HgModel *model, const char *name, HgValue high,
                                      HgValue initial);

/* Adds a ghost flag to such a copy, which each step updates. Returns the formula that `premise` has held, and
 * that `goal` has been false from then up to now. A NULL `premise` holds only at the start. */
const HgExpr *hg_model_add_pending_flag(HgArena *arena, HgModel *model, const char *name,
                                        const HgExpr *premise, const HgExpr *goal);

/* Leaves no state final, so that every blocked configuration is a deadlock. `model` may be a shallow copy. */
void hg_model_clear_final_states(HgArena *arena, HgModel *model);

/* The condition, just after the send or receive `action`, that it has transferred on one of `channels` the
 * one letter of `word`, or any letter if that is empty. */
const HgExpr *hg_action_build_transfer_test(HgArena *arena, const HgAction *action, HgSpan channels,
                                            HgWord word);

/* The next three functions need a rule that owns its actions. */

/* Each adds `slot := value` to `rule`, outside any jump. A prepended one follows a handshake, and only the
 * sender gets it, whose actions run first. */
void hg_rule_append_assignment(HgArena *arena, HgRule *rule, HgIndex slot, const HgExpr *value);
void hg_rule_prepend_assignment(HgArena *arena, const HgModel *model, HgRule *rule, HgIndex slot,
                                const HgExpr *value);

/* Calls `append` after each action of `rule`. What it appends to `rule` runs exactly when that action does.
 */
typedef void (*HgActionHook)(HgArena *arena, HgRule *rule, const HgAction *action, gconstpointer data);
void hg_rule_instrument_actions(HgArena *arena, HgRule *rule, HgActionHook append, gconstpointer data);

/* Gives `rule` actions of its own, and makes each without is_kept[i] a no-op, which preserves the jumps. */
void hg_rule_keep_actions(HgArena *arena, HgRule *rule, const bool *is_kept);
