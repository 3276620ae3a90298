/* What every part of Higman's interface has in common. Include <higman/higman.h>, not this.
 *
 * The library never prints by itself, never exits, and keeps no global state. Text is UTF-8. A call that
 * takes a GError may be given NULL. An object is for one thread at a time, and separate objects are
 * independent. Each function that releases an object accepts NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HIGMAN_API __attribute__((visibility("default")))

G_BEGIN_DECLS

/* Of the library that is running, such as "0.2.0". */
HIGMAN_API const char *higman_version(void);

#define HIGMAN_ERROR (higman_error_quark())
HIGMAN_API GQuark higman_error_quark(void);

typedef enum {
    HIGMAN_ERROR_INPUT,     /* in a model or claim: "file:line:column: error: ...", the line, and a caret */
    HIGMAN_ERROR_USAGE,     /* a bad name or value, or a file that cannot be read */
    HIGMAN_ERROR_OUTPUT,    /* a file or stream that cannot be written */
    HIGMAN_ERROR_MEMORY,    /* while reading a model; a check that runs out answers HIGMAN_UNKNOWN */
    HIGMAN_ERROR_INTERRUPT, /* a signal came while it waited to read a pipe */
} HigmanError;

G_END_DECLS
