/* Writing a whole file, so that a failure or a kill leaves the old one as it was. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

/* It follows a symbolic link, keeps a file's permissions, and writes straight to a device or pipe. A file
 * that the process has as a redirection, as with /dev/stdout, is appended to. */
bool hg_write_file_atomically(const char *path, const char *bytes, size_t length, GError **error);
