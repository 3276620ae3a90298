/* The property of a subquery on an instrumented model. */
#pragma once

#include "model/expr_builder.h"
#include "model/model.h"
#include "model/model_edit.h"
#include "property/query.h"

typedef struct {
    HgModel *model;       /* it declares no properties, so a subquery has no lemmas */
    HgProperty *property; /* its assumptions may be extended */
} HgSubqueryDraft;

HgSubqueryDraft hg_query_copy_for_editing(HgArena *arena, const HgQuery *query);
void hg_property_assume_formula(HgArena *arena, HgProperty *property, const HgExpr *formula,
                                const char *text);
/* Whether its assumptions mean the same on an instrumented model. Those on states or reachability may not. */
bool hg_property_allows_instrumentation(const HgProperty *property);
