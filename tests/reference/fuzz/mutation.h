/* Mutations that keep most of an input's syntax, so that it gets past the first lines of its reader. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Replaces, deletes, inserts or repeats tokens of `text`. */
void mutate_tokens(GString *text, GRand *random);
/* Replaces, deletes or repeats one value. Returns false, and changes nothing, if `text` is not JSON. */
bool mutate_json(GString *text, GRand *random);
