/* The builds of scripts/setup.sh precompile this and include it ahead of each file. */
#if __has_include(<glib.h>) /* not in configure's own tests */
#include <glib.h>
#endif
