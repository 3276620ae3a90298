/* Edits that give a random model past operators, channels and enabledness in claims, CTL, optional rules,
 * `random` actions, faults in claims, and the assumptions that need more than tasks. */
#pragma once

#include "reference/random_model.h"

/* `property` is `terminates` or a temporal claim of generator->ast, and does not assume `random`. */
typedef void RefPropertyEditor(RefGenerator *generator, RefProperty *property);

RefPropertyEditor ref_draw_past_claim, ref_draw_monitored_claim, ref_draw_observing_claim,
    ref_draw_optional_rule, ref_draw_global_assumption, ref_draw_equifairness, ref_draw_random_actions,
    ref_draw_ctl_claim, ref_draw_linear_ctl_claim, ref_draw_saturable_ctl_claim, ref_draw_recovery_claim,
    ref_draw_expanded_extreme, ref_draw_ctl_claim_with_random_actions;

/* `property` may be of any kind, and must get no other edit afterwards. */
RefPropertyEditor ref_draw_claim_fault;

/* Applies a random combination of these edits to `ast`, whose claims may be of any kind. */
void ref_extend_model(HgArena *arena, RefModel *ast, uint32_t seed);
