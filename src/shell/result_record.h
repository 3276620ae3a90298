/* Result records. A record wraps one JSON object of --json-lines: the members of hg_json_encode_instance(),
 * and either those of a result or an "error". */
#pragma once

#include "output/report.h"

typedef enum { HG_STATUS_HOLDS, HG_STATUS_VIOLATED, HG_STATUS_BAD_INPUT, HG_STATUS_UNKNOWN } HgStatus;

/* From worst to best: bad input, violated, unknown, holds. */
HgStatus hg_status_get_worse(HgStatus a, HgStatus b);
/* `expected` is HG_UNKNOWN if nothing is expected. A verdict other than the expected one fails. */
HgStatus hg_verdict_get_status(HgVerdict verdict, HgVerdict expected);
/* The same, except that `expected` is literal: HG_UNKNOWN expects that verdict. */
HgStatus hg_verdict_compare(HgVerdict verdict, HgVerdict expected);
/* False unless `name` is the name of a verdict. */
bool hg_verdict_parse(const char *name, HgVerdict *verdict);

typedef struct {
    const char *model;
    const char *options;  /* in command-line syntax; may be empty */
    const char *property; /* empty if the model could not be checked */
    HgVerdict verdict, expected;
    HgStatus status;
    double seconds;
    const char *note;     /* the method, the reason or the error */
    const char *report;   /* the result as text if available; otherwise the note */
    const char *location; /* "script:line" of the command that made the record, or NULL */
    bool is_expectable;   /* a verdict that `expect` can refer to */
    bool is_superseded;   /* an `expect` has added a record that replaces this one */
    json_t *json;
} HgResultRecord;
typedef HG_VECTOR(HgResultRecord) HgResultRecords;

/* Transfers `json` to `arena`. Returns false if it is not a valid record. */
bool hg_record_read(HgArena *arena, json_t *json, HgResultRecord *row);

/* "3 hold, 1 violated (1 as expected), 1 unknown" */
void hg_records_write_totals(GString *out, HgResultRecords rows);
void hg_records_write_table(GString *out, HgResultRecords rows, HgStyle style);
void hg_records_write_junit(GString *out, HgResultRecords rows);
