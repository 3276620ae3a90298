/* The option table, shared by the command line, `set` and the library. */
#pragma once

#include "frontend/load.h"
#include "verify/decide.h"

/* A plain value. Its strings and lists never change, and live in the arenas that were used to set them. */
typedef struct {
    HgLoadOptions load;
    const char *const *properties, *const *queries, *const *disabled_engines,
                                                        *const *disabled_reductions,
                                                            *const *tuning; /* each ends in NULL */
    double timeout, loss;
    bool is_timeout_explicit; /* `timeout` was set by the user */
    uint32_t threads, seed, max_states, split_count;
    const char *job, *shard, *engine, *to, *color;
    const char *certificate, *html, *export, *junit, *output;
    bool here, json, json_lines, list_jobs, watch, dot, stats, chart, coverage, help, version;
} HgSettings;

extern const HgSettings hg_default_settings;

enum { HG_MAX_SHARDS = 4096 };

/* Parses the value of --shard. Returns false, and leaves `shard` unchanged, if it is malformed. */
bool hg_shard_parse(const char *text, HgShard *shard);

/* The limits in `settings`, with no interrupt flag or progress callback. */
HgDecideOptions hg_settings_get_limits(const HgSettings *settings);

/* A command takes options by the group. */
typedef enum {
    HG_OPTIONS_MODEL = 1 << 0,
    HG_OPTIONS_CLAIMS = 1 << 1,
    HG_OPTIONS_HERE = 1 << 2,
    HG_OPTIONS_LIMITS = 1 << 3,
    HG_OPTIONS_JSON = 1 << 4,
    HG_OPTIONS_RUN = 1 << 5,
    HG_OPTIONS_CHECK = 1 << 6,
    HG_OPTIONS_ROWS = 1 << 7,
    HG_OPTIONS_DOT = 1 << 8,
    HG_OPTIONS_CONVERT = 1 << 9,
    HG_OPTIONS_RANDOM = 1 << 10,
    HG_OPTIONS_COMMON = 1 << 11,
    HG_OPTIONS_JUNIT = 1 << 12,
} HgOptionGroups;

typedef enum {
    HG_VALUE_FLAG,   /* bool */
    HG_VALUE_COUNT,  /* uint32_t */
    HG_VALUE_REAL,   /* double */
    HG_VALUE_STRING, /* any string */
    HG_VALUE_CHOICE, /* a string */
    HG_VALUE_INPUT,  /* a string: the path of a file to read */
    HG_VALUE_OUTPUT, /* a string: the path of a file to write */
    HG_VALUE_LIST,   /* strings; the option may repeat */
    HG_VALUE_TUNING, /* as HG_VALUE_DEFINE, for the parameters of runtime/tuning.def */
    HG_VALUE_DEFINE, /* likewise, each NAME=VALUE, and one for each name */
} HgValueKind;

typedef struct {
    const char *name;
    char letter; /* or 0 */
    HgOptionGroups group;
    HgValueKind kind;
    size_t offset;       /* in HgSettings */
    const char *operand; /* the placeholder of its value in the help; NULL for a flag */
    const char *summary;
    bool persistent;               /* `set` can change it for the commands that follow */
    uint32_t low, high;            /* of a number */
    const char **(*choices)(void); /* ending in NULL; free the array with g_free() */
} HgOption;

/* Terminated by an entry whose name is NULL. */
extern const HgOption hg_options[];

/* The option with the long name `name`. NULL, with an error, if there is none. */
const HgOption *hg_option_find(const char *name, GError **error);
/* By "--name" or "-n". NULL if there is none. */
const HgOption *hg_option_find_by_flag(const char *word);

/* For a flag, `value` is NULL, "on" or "off". */
bool hg_option_set(const HgOption *option, HgArena *arena, HgSettings *settings, const char *value,
                   GError **error);
void hg_option_reset(const HgOption *option, HgSettings *settings);
/* Appends the value, as hg_option_set() reads it; "default" for one that is left to the program. */
void hg_option_format_value(const HgOption *option, const HgSettings *settings, GString *out);
/* The field of an option of the kind HG_VALUE_OUTPUT. */
const char **hg_option_get_path(const HgOption *option, HgSettings *settings);

/* `defines` without the one for the name that `define` starts with. */
const char *const *hg_defines_remove(HgArena *arena, const char *const *defines, const char *define);
