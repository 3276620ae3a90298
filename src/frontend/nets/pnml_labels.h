/* The labels of PNML's places, transitions and arcs, in the dialects of the editors that save PNML.
 * A label is a child element or an attribute. One that is neither interpreted nor known to be
 * presentational is an error. */
#pragma once

#include "frontend/nets/builder.h"
#include "frontend/nets/xml.h"

/* The state that the labels of one file share. Zero-initialise all but the first two fields. */
typedef struct {
    HgParseContext *context;
    HgModel *model;
    bool declares_uncoloured;                   /* TAPAAL: the high-level labels only repeat the plain ones */
    const char *colour;                         /* PIPE: the one token class with a non-zero count so far */
    const char *priority, *timing;              /* of the first transition */
    const HgXmlElement *prioritized_transition; /* one that differs from the first in either */
    const HgXmlElement *guarded_transition;
} HgPnmlDialect;

typedef struct {
    uint32_t tokens, capacity;
    bool has_final_tokens;
    uint32_t final_tokens;
} HgPnmlPlace;

typedef struct {
    HgArcKind kind;
    uint32_t weight;
} HgPnmlArc;

HgPnmlPlace hg_pnml_read_place(HgPnmlDialect *dialect, const HgXmlElement *place);
HgPnmlArc hg_pnml_read_arc(HgPnmlDialect *dialect, const HgXmlElement *arc);
void hg_pnml_check_transition(HgPnmlDialect *dialect, const HgXmlElement *transition);
/* The number in the <text> of `label`. */
uint32_t hg_pnml_read_count(HgPnmlDialect *dialect, const HgXmlElement *label);
/* The name of a place or transition; "" if it has none. */
const char *hg_pnml_get_name(const HgXmlElement *node);

/* Records in the model, with a warning, what the place/transition net omits. Call it after the last node. */
void hg_pnml_record_omissions(const HgPnmlDialect *dialect);
_Noreturn void hg_pnml_reject_element(const HgPnmlDialect *dialect, const HgXmlElement *element);
