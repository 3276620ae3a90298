#include "output/atomic_file.h"
#include "runtime/system_limits.h"
#include "runtime/tuning.h"
#include "support/suite.h"
#include "util/intern.h"
#include "util/source.h"
#include "util/suggestion.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* With this many keys of each kind, some narrow key has the 32-bit hash of a wide one. */
static void narrow_and_wide_keys_are_distinct(void)
{
    enum { KEY_COUNT = 200000 };
    for (size_t word_count = 1; word_count <= 2; word_count++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const size_t bytes = word_count * sizeof(uint64_t);
        HgIntern *table = hg_intern_new(arena, bytes);
        size_t error_count = 0;
        for (uint64_t i = 0; i < 3 * (uint64_t)KEY_COUNT; i++) {
            uint64_t key[2] = {i, 0};
            if (i / KEY_COUNT == 1)
                key[word_count - 1] |= i << 32;
            error_count += hg_intern_find(table, key, bytes) != HG_NONE ||
                           hg_intern(table, key, bytes) != i || hg_intern_find(table, key, bytes) != i;
        }
        CU_ASSERT_EQUAL(error_count, 0);
    }
}

static void keys_keep_their_numbers_and_addresses(void)
{
    for (size_t key_bytes = 0; key_bytes <= 8; key_bytes += 8) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        HgIntern *table = hg_intern_new(arena, key_bytes);
        gconstpointer first = hg_intern_get_key(table, hg_intern(table, &(uint64_t){0}, 8));
        bool numbered = true;
        for (uint64_t i = 0; i < 100000; i++)
            numbered &= hg_intern(table, &(uint64_t){i % 50000 * 7}, 8) == i % 50000;
        CU_ASSERT(numbered);
        CU_ASSERT_PTR_EQUAL(hg_intern_get_key(table, 0), first);
        CU_ASSERT_EQUAL(*(const uint64_t *)hg_intern_get_key(table, 4321), 4321 * 7);
        CU_ASSERT_EQUAL(hg_intern_find(table, &(uint64_t){8}, 8), HG_NONE);
    }
}

static void allocate_too_much(gpointer arena)
{
    hg_block_new(hg_arena_new_child(arena), 100, 1);
    hg_arena_alloc(arena, SIZE_MAX / 2, 4);
}

static void running_out_of_memory_unwinds(void)
{
    HgBudget budget = {0};
    HgArena *arena = hg_arena_new(&budget);
    CU_ASSERT_EQUAL(hg_budget_run(&budget, allocate_too_much, arena), HG_STOP_MEMORY);
    CU_ASSERT_EQUAL(budget.bytes, 100);
    hg_arena_free(arena);
    CU_ASSERT_EQUAL(budget.bytes, 0);
}

static void an_arena_without_a_budget_unwinds_the_running_one(void)
{
    HgBudget budget = {0};
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    CU_ASSERT_EQUAL(hg_budget_run(&budget, allocate_too_much, arena), HG_STOP_MEMORY);
}

/* `files` alternates paths and contents, and ends in NULL. */
static HgCgroupLimits read_mock_cgroups(const char *const *files)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    for (const char *const *file = files; *file != NULL; file += 2) {
        g_autofree char *path = g_build_filename(root, file[0], NULL), *directory = g_path_get_dirname(path);
        CU_ASSERT(g_mkdir_with_parents(directory, 0700) == 0 && g_file_set_contents(path, file[1], -1, NULL));
    }
    const HgCgroupLimits limits = hg_cgroup_read_limits(root);
    for (; *files != NULL; files += 2) {
        g_autofree char *path = g_build_filename(root, *files, NULL);
        while (strlen(path) >= strlen(root) && g_remove(path) == 0)
            *strrchr(path, '/') = '\0';
    }
    return limits;
}

static void nested_cgroups_give_their_tightest_limits(void)
{
    const HgCgroupLimits limits = read_mock_cgroups((const char *[]){
        "proc/self/cgroup", "0::/jobs/job/step\n", "sys/fs/cgroup/jobs/memory.max", "9000\n",
        "sys/fs/cgroup/jobs/cpu.max", "250000 100000\n", "sys/fs/cgroup/jobs/job/memory.max", "5000\n",
        "sys/fs/cgroup/jobs/job/step/memory.max", "max\n", "sys/fs/cgroup/jobs/job/step/cpu.max",
        "max 100000\n", "sys/fs/cgroup/jobs/other/memory.max", "1\n", NULL});
    CU_ASSERT_EQUAL(limits.memory_bytes, 5000);
    CU_ASSERT_EQUAL(limits.core_count, 3);
}

static void version_1_cgroups_are_read(void)
{
    const HgCgroupLimits limits = read_mock_cgroups((const char *[]){
        "proc/self/cgroup", "4:memory:/not/mounted\n3:cpu,cpuacct:/job\n0::/\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us",
        "-1\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n",
        "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n",
        "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n", NULL});
    CU_ASSERT_EQUAL(limits.memory_bytes, 7000);
    CU_ASSERT_EQUAL(limits.core_count, 1);
    const HgCgroupLimits none = read_mock_cgroups((const char *[]){"proc/self/cgroup", "0::/\n", NULL});
    CU_ASSERT(none.memory_bytes == UINT64_MAX && none.core_count == UINT64_MAX);
}

static void tuning_overrides_are_inherited_and_match_whole_names(void)
{
    HgBudget parent = {.tuning = (const char *[]){"scheduler_slice=1", "scheduler_slice_us=7", NULL}};
    const HgBudget child = {.parent = &parent};
    CU_ASSERT_EQUAL(HG_TUNED(&child, scheduler_slice_us), 7);
    CU_ASSERT_EQUAL(HG_TUNED(&child, scheduler_startup_us), HG_TUNED(NULL, scheduler_startup_us));
    CU_ASSERT_PTR_NULL(hg_tuning_find_parameter("scheduler_slice=1"));
    for (const HgTuningParameter *const *row = hg_tuning_parameters; *row != NULL; row++)
        CU_ASSERT((*row)->min <= (*row)->default_value && (*row)->default_value <= (*row)->max);
}

static void add_one(gpointer counter)
{
    *(int *)counter += 1;
}

static void double_counter(gpointer counter)
{
    *(int *)counter *= 2;
}

static void a_child_releases_before_its_parent(void)
{
    int counter = 0;
    HgArena *arena = hg_arena_new(NULL);
    hg_arena_own(hg_arena_new_child(arena), &counter, add_one);
    hg_arena_own(arena, &counter, double_counter);
    hg_arena_free(arena);
    CU_ASSERT_EQUAL(counter, 2);
}

static void text_is_decoded_as_people_save_it(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const char saved[] = "\xEF\xBB\xBF"
                         "a\r\n\te\xCC\x81 b\rc";
    const HgSource *source = hg_source_load(arena, "f", saved, strlen(saved), NULL, NULL);
    CU_ASSERT_STRING_EQUAL(source->text, "a\n\té b\nc");
    g_autofree char *described = hg_location_describe((HgLocation){source, 6}, "error", "no");
    CU_ASSERT_STRING_EQUAL(described, "f:2:4: error: no\n\té b\n\t  ^");
}

static void a_long_text_is_normalized_and_located_throughout(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    GString *saved = hg_arena_new_string(arena), *plain = hg_arena_new_string(arena);
    for (int line = 0; line < 1000; line++) {
        g_string_append(saved, "e\u0301 \u1112\u1161\u11AB d\u00E9ja\u0300\r\n");
        g_string_append(plain, "\u00E9 \uD55C d\u00E9j\u00E0\n");
    }
    const HgSource *source = hg_source_load(arena, "f", saved->str, saved->len, NULL, NULL);
    CU_ASSERT_STRING_EQUAL(source->text, plain->str);
    const uint32_t line_length = source->length / 1000;
    bool located = true;
    for (uint32_t offset = 0; offset <= source->length; offset++)
        located &= hg_location_get_line((HgLocation){source, offset}) == offset / line_length + 1;
    CU_ASSERT(located);
    CU_ASSERT_EQUAL(hg_location_get_position((HgLocation){source, source->length - 1}).column, 9);
}

static void other_encodings_are_named(void)
{
    const struct {
        const char *bytes, *message;
    } cases[] = {{"\xFF\xFEx", "f:1:1: error: this file is UTF-16"},
                 {"a\nb\xE9", "f:2:2: error: this byte is not UTF-8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        g_autoptr(GError) error = NULL;
        CU_ASSERT_PTR_NULL_FATAL(
            hg_source_load(arena, "f", cases[i].bytes, strlen(cases[i].bytes), NULL, &error));
        CU_ASSERT(g_str_has_prefix(error->message, cases[i].message));
    }
}

static void the_nearest_name_is_suggested(void)
{
    HgSuggestion near = {.name = "recieve"}, far = {.name = "x"};
    const char *const names[] = {"send", "received", "receive", "y"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        hg_suggestion_offer(&near, names[i]);
        hg_suggestion_offer(&far, names[i]);
    }
    CU_ASSERT_STRING_EQUAL(near.best, "receive");
    CU_ASSERT_PTR_NULL(far.best);
}

static void output_goes_through_links_and_reports_a_full_disk(void)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autofree char *file = g_build_filename(directory, "file", NULL),
                    *alias = g_build_filename(directory, "alias", NULL);
    CU_ASSERT(hg_write_file_atomically(file, "old", 3, NULL) && g_chmod(file, 0600) == 0 &&
              symlink(file, alias) == 0);
    CU_ASSERT(hg_write_file_atomically(alias, "new", 3, NULL));
    g_autofree char *text = NULL;
    GStatBuf status;
    CU_ASSERT(g_file_get_contents(file, &text, NULL, NULL) && g_str_equal(text, "new"));
    CU_ASSERT(g_stat(file, &status) == 0 && (status.st_mode & 0777) == 0600);
    CU_ASSERT(g_remove(alias) == 0 && g_remove(file) == 0 && g_rmdir(directory) == 0);
    CU_ASSERT_FALSE(hg_write_file_atomically("/dev/full", "x", 1, NULL));
}

TEST_MAIN(TEST(an_arena_without_a_budget_unwinds_the_running_one),
          TEST(nested_cgroups_give_their_tightest_limits), TEST(version_1_cgroups_are_read),
          TEST(tuning_overrides_are_inherited_and_match_whole_names),
          TEST(a_child_releases_before_its_parent), TEST(keys_keep_their_numbers_and_addresses),
          TEST(narrow_and_wide_keys_are_distinct), TEST(running_out_of_memory_unwinds),
          TEST(text_is_decoded_as_people_save_it), TEST(a_long_text_is_normalized_and_located_throughout),
          TEST(other_encodings_are_named), TEST(the_nearest_name_is_suggested),
          TEST(output_goes_through_links_and_reports_a_full_disk))
