/* Promela that has exactly the model's runs, for channels that all have a capacity.
 *
 * One process loops over the steps, each guarded by being enabled, and over single losses. A send may
 * overfill a lossy channel, and then only losses can follow. Guards and assignments stay expressions,
 * but a rule is split into cases until it is known what it does to which channel. */
#pragma once

#include "model/contents.h"
#include "output/writers/writer.h"
#include "util/intern.h"

typedef struct {
    const HgStep *step; /* only its rules, its fault and its transfers count */
    struct {
        const HgWrite *at;
        size_t count;
    } chosen; /* the values that make this case */
} HgPromelaCase;

/* A fault in `condition`, a prefix of a guard, counts where the actions of `item` are possible. */
typedef struct {
    HgPromelaCase item;
    const HgExpr *condition;
    HgIndex other_rule; /* of a handshake, or HG_NONE */
} HgPromelaDeferredFault;

typedef struct {
    HgWriter writer;
    const char **slots; /* the Promela expression for each slot */
    HgSpan *arrays;     /* for each slot, the array that it is declared in; empty if it stands alone */
    const char **array_names, **channels;
    uint32_t *buffer_sizes; /* for each channel, its maximum length, including transient overflow */
    HG_VECTOR(HgPromelaCase) cases;
    HG_VECTOR(HgPromelaDeferredFault) deferred_faults;
    HgIntern *events; /* NULL until an atom needs it */
    HG_VECTOR(HgIndices) cases_of_event;
    HgIntern *computed; /* the expressions that the current property keeps in `found`, by address; or NULL */
    uint64_t model_cells, property_cells; /* the variables in SPIN's state; the most that a property adds */
    uint32_t temporary_count;
    uint64_t work;
} HgPromela;

#define HG_PROMELA_PRINT(promela, ...) g_string_append_printf((promela)->writer.out, __VA_ARGS__)

/* Writes the start of an array element, up to its offset from `first_slot`. */
void hg_promela_open_element(HgPromela *promela, HgIndex first_slot);

/* A channel without order, or with one letter, is a count for each letter. */
static inline bool hg_promela_is_multiset(const HgPromela *promela, HgIndex channel)
{
    return hg_channel_is_multiset(&promela->writer.model->channels.at[channel]) ||
           promela->writer.model->letter_count <= 1;
}

/* promela_cases.c */

/* Fills the names, `buffer_sizes`, `cases` and `deferred_faults`. */
void hg_promela_prepare(HgPromela *promela);

/* promela_events.c */

/* TAKES, SENT or RECEIVED. It speaks of the variable `step`, the number of a case from 1. */
void hg_promela_write_event(HgPromela *promela, const HgExpr *event);
/* ENABLED or READY. */
void hg_promela_write_enabledness(HgPromela *promela, const HgExpr *atom);

/* promela_expr.c */

/* Counts work, and fails once the output is past all use. */
void hg_promela_charge_work(HgPromela *promela);
/* `text` as a comment, whatever it holds. */
void hg_promela_write_comment(HgPromela *promela, const char *text);
void hg_promela_write_expr(HgPromela *promela, const HgExpr *expr);
/* Whether evaluating it meets a fault. This meets none itself. */
void hg_promela_write_fault_condition(HgPromela *promela, const HgExpr *expr);
/* " && ..." for each condition under which the transfer is enabled. */
void hg_promela_write_transfer_guard(HgPromela *promela, const HgTransfer *transfer);

/* promela_property.c */

/* The manual at the top of the file. */
void hg_promela_write_usage(HgPromela *promela);
/* For each property, under its own condition of the preprocessor, the hooks that the process calls. */
void hg_promela_write_properties(HgPromela *promela);
