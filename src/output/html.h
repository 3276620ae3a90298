/* The parts of the HTML report. */
#pragma once

#include "output/terminal_output.h"

/* page.css and page.js, which the build turns into C. */
extern const unsigned char hg_page_css[], hg_page_js[];

/* `tag` may carry attributes. */
void hg_html_write_element(GString *out, const char *tag, const char *text);

/* The run of `result`, as a chart that page.js steps through. */
void hg_html_write_run(GString *out, const HgResult *result, HgStyle style);

/* A section for each property that has a probability in several of `rows`, as hg_report_batch_html() takes.
 */
void hg_html_write_plots(GString *out, const json_t *rows);
