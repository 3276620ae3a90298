#include "mutation.h"

#include <jansson.h>
#include <stdint.h>

typedef enum { TOKEN_SPACE, TOKEN_NUMBER, TOKEN_WORD, TOKEN_SYMBOL } TokenKind;

typedef struct {
    size_t start, end;
} Span;

static size_t pick_index(GRand *random, size_t count)
{
    return (size_t)g_rand_int_range(random, 0, (gint32)count);
}

static int64_t pick_number(GRand *random)
{
    static const int64_t boundaries[] = {-1,       31,         32,    63,        64,         65,
                                         255,      256,        65535, INT32_MAX, -INT32_MAX, INT32_MIN,
                                         1U << 31, UINT32_MAX, 65536, 1L << 32,  INT64_MAX,  INT64_MIN};
    return g_rand_boolean(random) ? (int64_t)pick_index(random, 5)
                                  : boundaries[pick_index(random, G_N_ELEMENTS(boundaries))];
}

static TokenKind classify_byte(char byte)
{
    return g_ascii_isspace(byte)                                        ? TOKEN_SPACE
           : g_ascii_isdigit(byte)                                      ? TOKEN_NUMBER
           : g_ascii_isalpha(byte) || byte == '_' || (byte & 0x80) != 0 ? TOKEN_WORD
                                                                        : TOKEN_SYMBOL;
}

/* Returns an array of Span: the maximal sequences of bytes of one kind, spaces excepted. */
static GArray *split_tokens(const GString *text)
{
    GArray *tokens = g_array_new(false, false, sizeof(Span));
    for (Span token = {0}; token.end < text->len; token.start = token.end) {
        const TokenKind kind = classify_byte(text->str[token.start]);
        while (token.end < text->len && classify_byte(text->str[token.end]) == kind)
            token.end++;
        if (kind != TOKEN_SPACE)
            g_array_append_val(tokens, token);
    }
    return tokens;
}

/* Up to `max_count` consecutive tokens. */
static Span pick_span(const GArray *tokens, GRand *random, size_t max_count)
{
    const size_t first = pick_index(random, tokens->len);
    const size_t last = first + pick_index(random, MIN(max_count, tokens->len - first));
    return (Span){g_array_index(tokens, Span, first).start, g_array_index(tokens, Span, last).end};
}

/* The lines that `span` overlaps. */
static Span extend_to_lines(const GString *text, Span span)
{
    while (span.start > 0 && text->str[span.start - 1] != '\n')
        span.start--;
    while (span.end < text->len && text->str[span.end - 1] != '\n')
        span.end++;
    return span;
}

void mutate_tokens(GString *text, GRand *random)
{
    enum { REPLACE_TOKEN, REPLACE_NUMBER, REPLACE, DELETE, INSERT, REPEAT, MUTATION_COUNT };
    g_autoptr(GArray) tokens = split_tokens(text);
    if (tokens->len == 0)
        return;
    const size_t mutation = g_rand_boolean(random) ? REPLACE_TOKEN : pick_index(random, MUTATION_COUNT);
    const size_t max_count = mutation >= REPLACE ? 6 : 1;
    Span target = pick_span(tokens, random, max_count), source = pick_span(tokens, random, max_count);
    for (size_t attempt = 0; mutation < REPLACE && attempt < 32; attempt++) {
        const TokenKind expected =
            mutation == REPLACE_NUMBER ? TOKEN_NUMBER : classify_byte(text->str[source.start]);
        if (classify_byte(text->str[target.start]) != expected)
            target = pick_span(tokens, random, 1);
    }
    if (mutation >= REPLACE && g_rand_boolean(random)) {
        target = extend_to_lines(text, target);
        source = extend_to_lines(text, source);
    }
    g_autoptr(GString) replacement = g_string_new(NULL);
    if (mutation == REPLACE_NUMBER)
        g_string_printf(replacement, "%" G_GINT64_FORMAT, pick_number(random));
    else if (mutation == REPEAT)
        for (size_t count = (size_t)2 << pick_index(random, 9); count > 0; count--)
            g_string_append_len(replacement, text->str + target.start, (gssize)(target.end - target.start));
    else if (mutation != DELETE)
        g_string_append_len(replacement, text->str + source.start, (gssize)(source.end - source.start));
    if (mutation == INSERT)
        g_string_append_c(replacement, ' ');
    else
        g_string_erase(text, (gssize)target.start, (gssize)(target.end - target.start));
    g_string_insert_len(text, (gssize)target.start, replacement->str, (gssize)replacement->len);
}

/* A member of an object, or if `key` is NULL an element of an array. */
typedef struct {
    json_t *parent, *value;
    const char *key;
    size_t index;
} JsonNode;

static void collect_nodes(json_t *parent, GArray *nodes)
{
    JsonNode node = {.parent = parent};
    json_array_foreach(parent, node.index, node.value)
        collect_nodes(node.value, g_array_append_val(nodes, node));
    json_object_foreach(parent, node.key, node.value)
        collect_nodes(node.value, g_array_append_val(nodes, node));
}

/* The tables of a certificate are varints in base64. */
static json_t *mutate_base64(const char *encoded, GRand *random)
{
    gsize length;
    g_autofree guchar *decoded = g_base64_decode(encoded, &length);
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), decoded, (guint)length);
    const size_t offset = pick_index(random, length + 1), suffix = offset + pick_index(random, 2);
    g_byte_array_set_size(bytes, (guint)offset);
    if (pick_index(random, 4) > 0)
        for (uint64_t number = (uint64_t)pick_number(random), is_last = false; !is_last; number >>= 7) {
            is_last = number < 0x80;
            g_byte_array_append(bytes, &(guint8){(guint8)(is_last ? number : number | 0x80)}, 1);
        }
    if (suffix < length)
        g_byte_array_append(bytes, decoded + suffix, (guint)(length - suffix));
    g_autofree char *result = g_base64_encode(bytes->data, bytes->len);
    return json_string(result);
}

/* Returns a value of the same type as `value`, or NULL. */
static json_t *mutate_scalar(const json_t *value, GRand *random)
{
    if (json_is_integer(value))
        return json_integer(pick_number(random));
    if (!json_is_string(value))
        return json_is_boolean(value) ? json_boolean(json_is_false(value)) : NULL;
    if (json_string_length(value) % 4 == 0 && strpbrk(json_string_value(value), " -_") == NULL)
        return mutate_base64(json_string_value(value), random);
    g_autoptr(GString) text = g_string_new(json_string_value(value));
    mutate_tokens(text, random);
    return json_string(text->str);
}

bool mutate_json(GString *text, GRand *random)
{
    json_auto_t *root = json_loadb(text->str, text->len, 0, NULL);
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(JsonNode));
    collect_nodes(root, nodes);
    if (nodes->len == 0)
        return false;
    const JsonNode target = g_array_index(nodes, JsonNode, pick_index(random, nodes->len));
    const JsonNode source = g_array_index(nodes, JsonNode, pick_index(random, nodes->len));
    json_t *replacement = pick_index(random, 4) > 0 ? mutate_scalar(target.value, random) : NULL;
    if (replacement == NULL && g_rand_boolean(random))
        replacement = json_deep_copy(source.value);
    if (target.key != NULL && replacement != NULL)
        json_object_set_new(target.parent, target.key, replacement);
    else if (target.key != NULL)
        json_object_del(target.parent, target.key);
    else if (replacement != NULL)
        json_array_set_new(target.parent, target.index, replacement);
    else if (g_rand_boolean(random))
        json_array_insert(target.parent, target.index, target.value);
    else
        json_array_remove(target.parent, target.index);
    g_autofree char *dumped = json_dumps(root, JSON_COMPACT);
    g_string_assign(text, dumped);
    return true;
}
