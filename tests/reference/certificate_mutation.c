#include "reference/certificate_mutation.h"

#include "reference/random_model.h"
#include "util/varint_array.h"

/* A table holds many numbers in one JSON value, so it is chosen more often. */
enum { TABLE_WEIGHT = 6 };

/* A member of an object, or, if `key` is NULL, an element of an array. */
typedef struct {
    json_t *container;
    const char *key;
    size_t index;
} Location;

typedef HG_VECTOR(Location) Locations;
typedef HG_VECTOR(uint64_t) Numbers;

static json_t *get_value(Location location)
{
    return location.key != NULL ? json_object_get(location.container, location.key)
                                : json_array_get(location.container, location.index);
}

/* Steals `value`. NULL removes the location. */
static void set_value(Location location, json_t *value)
{
    if (location.key != NULL && value != NULL)
        json_object_set_new(location.container, location.key, value);
    else if (location.key != NULL)
        json_object_del(location.container, location.key);
    else if (value != NULL)
        json_array_set_new(location.container, location.index, value);
    else
        json_array_remove(location.container, location.index);
}

/* Empty unless `value` is exactly the encoding of a table, which few names are. */
static Numbers decode_table(HgArena *arena, const json_t *value)
{
    Numbers numbers = {0};
    HgVarintReader reader;
    HgVarintWriter writer = {0};
    if (json_string_length(value) % 4 != 0 || !hg_varint_open(arena, value, &reader))
        return numbers;
    for (uint64_t number; hg_varint_get(&reader, &number);) {
        HG_PUSH(arena, numbers, number);
        hg_varint_put(arena, &writer, number);
    }
    json_auto_t *encoding = hg_varint_finish(arena, &writer);
    return json_equal(encoding, value) ? numbers : (Numbers){0};
}

static void list_locations(HgArena *arena, Location location, Locations *locations)
{
    json_t *value = get_value(location), *member;
    const char *key;
    if (value == NULL)
        return;
    for (int i = decode_table(arena, value).count > 0 ? TABLE_WEIGHT : 1; i > 0; i--)
        HG_PUSH(arena, *locations, location);
    for (size_t i = 0; i < json_array_size(value); i++)
        list_locations(arena, (Location){value, .index = i}, locations);
    json_object_foreach(value, key, member) list_locations(arena, (Location){value, .key = key}, locations);
}

static size_t draw_position(RefGenerator *generator, size_t count)
{
    return (size_t)ref_draw_below(generator, (int)count);
}

static uint64_t mutate_number(RefGenerator *generator, uint64_t number)
{
    static const uint64_t limits[] = {255,       65536,     INT32_MAX, UINT32_MAX, (uint64_t)UINT32_MAX + 1,
                                      INT64_MAX, UINT64_MAX};
    switch (REF_DRAW_WEIGHTED(generator, 3, 3, 2, 2, 2)) {
    case 0:
        return number + 1;
    case 1:
        return number - 1;
    case 2:
        return number ^ (uint64_t)1 << ref_draw_below(generator, 8);
    case 3:
        return number != 0 ? 0 : 2;
    default:
        return limits[draw_position(generator, G_N_ELEMENTS(limits))];
    }
}

/* Changes one number, or removes or repeats a range of them. */
static json_t *mutate_table(RefGenerator *generator, Numbers numbers)
{
    const size_t first = ref_draw_bool(generator, 10) ? 0 : draw_position(generator, numbers.count);
    const size_t end = ref_draw_bool(generator, 30)
                           ? numbers.count
                           : first + 1 + draw_position(generator, MIN(numbers.count - first, 6));
    const int copy_count = REF_DRAW_WEIGHTED(generator, 3, 6, 1);
    if (copy_count == 1)
        numbers.at[first] = mutate_number(generator, numbers.at[first]);
    HgVarintWriter writer = {0};
    for (size_t i = 0; i < first; i++)
        hg_varint_put(generator->arena, &writer, numbers.at[i]);
    for (int copy = 0; copy < copy_count; copy++)
        for (size_t i = first; i < end; i++)
            hg_varint_put(generator->arena, &writer, numbers.at[i]);
    for (size_t i = end; i < numbers.count; i++)
        hg_varint_put(generator->arena, &writer, numbers.at[i]);
    return hg_varint_finish(generator->arena, &writer);
}

/* Another value of the enumeration `key`, or `text` with one character changed. */
static json_t *mutate_string(RefGenerator *generator, const char *key, const char *text)
{
    static const char *const endings[] = {"target", "fault", "blocked", "doomed", "loop", "pump"};
    static const char *const kinds[] = {
#define PROOF_KIND(kind, function) kind,
#include "checker/parameterized/family_proof_kinds.def"
#include "checker/proof_kinds.def"
#undef PROOF_KIND
    };
    if (g_strcmp0(key, "kind") == 0)
        return json_string(kinds[draw_position(generator, G_N_ELEMENTS(kinds))]);
    if (g_strcmp0(key, "ending") == 0)
        return json_string(endings[draw_position(generator, G_N_ELEMENTS(endings))]);
    char *copy = hg_arena_strdup(generator->arena, text[0] != '\0' ? text : "AAAA");
    const char *digit = strpbrk(copy, "0123456789");
    copy[digit != NULL ? (size_t)(digit - copy) : draw_position(generator, strlen(copy))] ^=
        (char)(1 + ref_draw_below(generator, 3));
    return json_string(copy);
}

/* Empties `array`, or copies one element to another position. */
static json_t *mutate_array(RefGenerator *generator, json_t *array)
{
    const size_t size = json_array_size(array);
    if (size == 0)
        return json_pack("[i]", 0);
    if (ref_draw_bool(generator, 40))
        return json_array();
    json_t *copy = json_copy(array);
    const json_t *element = json_array_get(array, draw_position(generator, size));
    json_array_insert_new(copy, draw_position(generator, size + 1), json_deep_copy(element));
    return copy;
}

/* A new value for `location`, of the same type; or NULL. */
static json_t *mutate_value(RefGenerator *generator, Location location)
{
    json_t *value = get_value(location);
    const Numbers numbers = decode_table(generator->arena, value);
    switch (json_typeof(value)) {
    case JSON_STRING:
        return numbers.count > 0 ? mutate_table(generator, numbers)
                                 : mutate_string(generator, location.key, json_string_value(value));
    case JSON_INTEGER:
        return json_integer((json_int_t)mutate_number(generator, (uint64_t)json_integer_value(value)));
    case JSON_ARRAY:
        return mutate_array(generator, value);
    case JSON_TRUE:
    case JSON_FALSE:
        return json_boolean(json_is_false(value));
    default:
        return NULL;
    }
}

/* Changes one value, removes it, or replaces it by another part of `entry`. */
static void apply_edit(RefGenerator *generator, json_t *entry)
{
    Locations locations = {0};
    list_locations(generator->arena, (Location){entry, .key = "run"}, &locations);
    list_locations(generator->arena, (Location){entry, .key = "proof"}, &locations);
    if (locations.count == 0)
        return;
    const Location location = locations.at[draw_position(generator, locations.count)];
    const int edit = REF_DRAW_WEIGHTED(generator, 16, 2, 2);
    set_value(location,
              edit == 0 ? mutate_value(generator, location)
              : edit == 1
                  ? NULL
                  : json_deep_copy(get_value(locations.at[draw_position(generator, locations.count)])));
}

json_t *ref_mutate_certificate(const json_t *entry, uint32_t seed)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    RefGenerator generator = ref_generator_new(arena, NULL, seed);
    json_t *copy = json_deep_copy(entry);
    do
        apply_edit(&generator, copy);
    while (json_equal(copy, entry) || ref_draw_bool(&generator, 20));
    return copy;
}
