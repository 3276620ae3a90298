#include "output/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Closes `stream`, which may be NULL. */
static bool write_stream(FILE *stream, const char *bytes, size_t length)
{
    if (stream == NULL)
        return false;
    const bool written = fwrite(bytes, 1, length, stream) == length;
    return fclose(stream) == 0 && written;
}

/* STDOUT_FILENO or STDERR_FILENO if that is redirected to `file`, and otherwise -1. */
static int find_standard_stream(const GStatBuf *file)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat other;
        if (fstat(descriptor, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return descriptor;
    }
    return -1;
}

/* Signals wait until the new file has its name, or else they would leave it behind under another. */
static void replace_file(const char *path, const char *bytes, size_t length, int mode, GError **error)
{
    g_autofree char *resolved = realpath(path, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    g_file_set_contents_full(resolved != NULL ? resolved : path, bytes, (gssize)length,
                             G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool hg_write_file_atomically(const char *path, const char *bytes, size_t length, GError **error)
{
    GStatBuf status;
    const bool exists = g_stat(path, &status) == 0;
    g_autoptr(GError) cause = NULL;
    const int descriptor = exists && S_ISREG(status.st_mode) ? find_standard_stream(&status) : -1;
    if (descriptor >= 0 || (exists && (!S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/fd/")))) {
        FILE *stream =
            descriptor >= 0 ? fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "w") : fopen(path, "ae");
        if (!write_stream(stream, bytes, length))
            g_set_error_literal(&cause, HG_ERROR, HG_ERROR_OUTPUT, g_strerror(errno));
    } else {
        replace_file(path, bytes, length, exists ? (int)(status.st_mode & 0777) : 0666, &cause);
    }
    if (cause != NULL)
        g_set_error(error, HG_ERROR, HG_ERROR_OUTPUT, "cannot write %s: %s", path, cause->message);
    return cause == NULL;
}
