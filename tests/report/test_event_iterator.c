/* The account of a run, and its printers, on random runs over every kind of channel. */
#include "model/stepper.h"
#include "output/event_iterator.h"
#include "output/report.h"
#include "support/models.h"
#include "support/suite.h"

static const char *const KINDS[] = {"lossy",
                                    "lossy(2)",
                                    "reliable",
                                    "reliable(3)",
                                    "lossy unordered",
                                    "lossy unordered(2)",
                                    "lossy duplicating",
                                    "lossy duplicating(2)",
                                    "lossy unordered duplicating"};

static HgModel *busy_model(const char *kind)
{
    g_autofree char *text = g_strdup_printf(
        "message a, b; channel c: %s = b a; channel d: %s; channel go: sync;"
        "component P { var n: 0..2 = 0; initial s;"
        "  s -> s do c ! a; s -> s do c ! b a, n := (n + 1) %% 3; s -> s do d ? a, c ! b; s -> s do go ! a, "
        "d ! b; }"
        "component Q { initial s;"
        "  s -> t do c ? a b, d ! a; s -> s do c ? a, c ! a; t -> s do empty(d), d ! a; t -> s do c ? b;"
        "  t -> t do go ? a, c ? a a; s -> s do d ? b; }",
        kind, kind);
    return test_parse_model(text);
}

static void lose_at_random(HgRun *run, const HgConfig *config, HgIndex channel, GRand *random)
{
    const HgChannel *definition = &run->model->channels.at[channel];
    const HgWord word = config->contents[channel];
    HgLetter *kept = HG_NEW(run->arena, HgLetter, word.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < word.count && count < definition->capacity; i++)
        if (g_rand_int_range(random, 0, 3) > 0)
            kept[count++] = word.at != NULL ? word.at[i] : 0;
    hg_run_keep(run, channel, (HgWord){kept, count});
}

static void drop_at_random(HgRun *run, HgConfig *config, GRand *random)
{
    while (g_rand_int_range(random, 0, 3) == 0) {
        const HgDrop drop = {g_rand_int_range(random, 0, 2), g_rand_int_range(random, 0, 4)};
        if (hg_config_lose(config, drop.channel, drop.position))
            hg_run_drop(run, drop);
    }
}

/* A configuration changes in place, and must agree with the words that the engines compute. */
static void check_contents(const HgConfig *before, const HgStep *step, const HgConfig *after)
{
    HG_EACH (transfer, step->transfers) {
        const HgWord old = before->contents[transfer->channel], new = after->contents[transfer->channel];
        if (old.at == NULL && new.at == NULL)
            continue;
        HgLetter *space = HG_NEW(after->arena, HgLetter, old.count + transfer->sends.count);
        CU_ASSERT(hg_word_equal(
            new, hg_transfer_apply(&after->model->channels.at[transfer->channel], transfer, old, space)));
    }
}

static HgRun *random_run(HgArena *arena, const HgModel *model, guint32 seed, size_t moves)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    HgRun *run = hg_run_new(arena, model, hg_config_new(arena, model)->values);
    HgStepper *stepper = hg_stepper_new(arena, model);
    HgControl *control = HG_NEW(arena, HgControl, model->control_words);
    HgWalk *walk = hg_walk_new(arena, run);
    for (size_t tries = 0; run->moves.count < moves && tries < 20 * moves; tries++) {
        hg_control_pack(model, walk->config->values, control);
        const HgSteps steps = hg_stepper_list_steps(stepper, control);
        const HgStep *step = steps.at[g_rand_int_range(random, 0, (gint32)steps.count)];
        if (!hg_step_is_possible(model, step, walk->config->contents))
            continue;
        hg_run_add(run, step->rule, step->partner);
        HgConfig *next = hg_config_copy(arena, walk->config);
        hg_config_move(next, step);
        check_contents(walk->config, step, next);
        for (HgIndex channel = 0; channel < model->channels.count; channel++)
            if (model->channels.at[channel].kind == HG_LOSSY && g_rand_int_range(random, 0, 4) == 0)
                lose_at_random(run, next, channel, random);
        CU_ASSERT_TRUE_FATAL(hg_walk_advance(walk));
        drop_at_random(run, walk->config, random);
    }
    return run;
}

/* Every message is accounted for, and what the story has in transit is the configuration. */
static void check_accounts(const HgRun *run)
{
    HgEventIterator *iterator = hg_event_iterator_new(run->arena, run);
    int64_t balance[3][2] = {{0}};
    const HgTraceEvents initial = hg_event_iterator_list_in_transit(iterator);
    HG_EACH (event, initial)
        balance[event->channel][event->letter] += event->count;
    while (hg_event_iterator_advance(iterator)) {
        HG_EACH (event, iterator->events) {
            CU_ASSERT(event->origin <= iterator->number);
            CU_ASSERT_EQUAL(event->component == HG_NONE, hg_event_is_loss(event));
            if (event->kind != HG_DUPLICATED)
                balance[event->channel][event->letter] +=
                    event->kind == HG_SENT ? event->count : -(int64_t)event->count;
        }
        int64_t held[3][2] = {{0}};
        uint32_t length[3] = {0};
        const HgTraceEvents queued = hg_event_iterator_list_in_transit(iterator);
        HG_EACH (event, queued) {
            const HgWord word = iterator->config->contents[event->channel];
            CU_ASSERT_FATAL(length[event->channel] < word.count);
            CU_ASSERT(word.at == NULL || word.at[length[event->channel]] == event->letter);
            length[event->channel] += event->count;
            held[event->channel][event->letter] += event->count;
        }
        for (HgIndex channel = 0; channel < run->model->channels.count; channel++)
            CU_ASSERT_EQUAL(length[channel], iterator->config->contents[channel].count);
        CU_ASSERT_EQUAL(memcmp(held, balance, sizeof held), 0);
    }
    CU_ASSERT_EQUAL(iterator->number, run->moves.count);
}

static void check_printers(const HgRun *run)
{
    GString *out = hg_arena_new_string(run->arena);
    hg_report_run(out, run, NULL, (HgStyle){0});
    for (HgChartFormat format = HG_CHART_TEXT; format <= HG_CHART_MERMAID; format++)
        hg_report_chart(out, run, format, (HgStyle){0});
    hg_run_write_itf(out, run, NULL, (HgStyle){0});
    CU_ASSERT(g_utf8_validate(out->str, -1, NULL));
    CU_ASSERT_PTR_NULL(strchr(out->str, '\033'));

    json_t *json = hg_json_encode_run(run, NULL, (HgStyle){0});
    const json_t *configurations = json_object_get(json, "configurations");
    CU_ASSERT_EQUAL(json_array_size(configurations), run->moves.count + 1);
    HgWalk *walk = hg_walk_new(run->arena, run);
    do {
        json_t *whole = hg_json_encode_config(walk->config);
        CU_ASSERT(json_equal(whole, json_array_get(configurations, walk->taken)));
        json_decref(whole);
    } while (hg_walk_advance(walk));
    json_decref(json);
}

static void check_random_runs(const HgModel *model)
{
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const HgRun *run = random_run(arena, model, seed, seed);
        check_accounts(run);
        check_printers(run);
    }
}

static void every_kind_of_channel(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        g_autoptr(HgModel) model = busy_model(KINDS[i]);
        check_random_runs(model);
    }
}

static void tokens_are_counted(void)
{
    g_autoptr(HgModel) model = test_parse_model("message t; channel p: reliable = t t t; channel q: lossy;"
                                                "component Net { initial s; s -> s do p ? t t, q ! t t t;"
                                                "s -> s do q ? t t, p ! t; s -> s do p ! t; }");
    CU_ASSERT(hg_model_is_vas(model));
    check_random_runs(model);
}

/* The text of the one move of a receiver of `a`, from `contents`, after which only `kept` remains. */
static char *receive_from_duplicating(const char *contents, HgWord kept)
{
    g_autofree char *text = g_strdup_printf(
        "message a, b; channel c: lossy duplicating = %s; component R { initial s; s -> s do c ? a; }",
        contents);
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgRun *run = hg_run_new(arena, model, hg_config_new(arena, model)->values);
    hg_run_add(run, 0, HG_NONE);
    hg_run_keep(run, 0, kept);
    GString *out = g_string_new(NULL);
    hg_report_moves(out, run, 0, (HgStyle){0});
    return g_string_free(out, false);
}

static void a_duplicating_receive_consumes_or_duplicates(void)
{
    const HgLetter a_b[] = {0, 1};
    g_autofree char *consumed = receive_from_duplicating("a a b", (HgWord){a_b, 2});
    CU_ASSERT_PTR_NULL(strstr(consumed, "lost"));
    CU_ASSERT_PTR_NULL(strstr(consumed, "duplicate"));
    g_autofree char *stayed = receive_from_duplicating("a b a", (HgWord){a_b, 2});
    CU_ASSERT_PTR_NOT_NULL(strstr(stayed, "duplicate: a stays in c"));
    CU_ASSERT_PTR_NOT_NULL(strstr(stayed, "lost a from c"));
}

static void a_single_move_reads_as_in_a_run(void)
{
    g_autoptr(HgModel) model = busy_model("lossy duplicating");
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const HgRun *run = random_run(arena, model, seed, 12);
        HgWalk *walk = hg_walk_new(arena, run);
        while (walk->taken + 1 < run->moves.count)
            hg_walk_advance(walk);
        HgEventIterator *iterator = hg_event_iterator_new_at(arena, walk->config, walk->taken);
        hg_walk_advance(walk);
        hg_event_iterator_record_step(iterator, walk->step);
        GString *alone = hg_arena_new_string(arena), *in_run = hg_arena_new_string(arena);
        hg_report_move(alone, iterator, (HgStyle){0});
        hg_report_moves(in_run, run, run->moves.count - 1, (HgStyle){0});
        CU_ASSERT_STRING_EQUAL(alone->str, in_run->str);
    }
}

TEST_MAIN(TEST(every_kind_of_channel), TEST(tokens_are_counted),
          TEST(a_duplicating_receive_consumes_or_duplicates), TEST(a_single_move_reads_as_in_a_run))
