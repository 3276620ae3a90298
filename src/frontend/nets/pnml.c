/* The structure of a PNML file (ISO/IEC 15909-2): pages, nodes, references and arcs. */
#include "frontend/nets/pnml_labels.h"

#include "model/expr_builder.h"

typedef HG_VECTOR(const HgXmlElement *) Elements;

typedef struct {
    HgIndex place;
    uint32_t tokens;
} PlaceTokens;
typedef HG_VECTOR(PlaceTokens) SparseMarking;

typedef enum { NODE_PLACE, NODE_TRANSITION, NODE_REFERENCE } NodeKind;
static const char *const NODE_KIND_NAMES[] = {[NODE_PLACE] = "place", [NODE_TRANSITION] = "transition"};

typedef struct {
    const HgXmlElement *element;
    NodeKind kind;
    HgToken id;
    size_t level;            /* 0 in the top net; otherwise 1 + the index of its subprocess page */
    size_t refinement_level; /* of the subprocess page that replaces this transition, or 0 */
    HgIndex index;           /* of the place or transition */
} Node;

/* An arc of some transition on the subprocess page `level`. It is compared as bytes. */
typedef struct {
    uint32_t level, place, is_output, weight;
} PageArc;

typedef struct {
    PageArc arc;
    HgLocation location;
} ReplacedArc;

typedef struct {
    HgPnmlDialect dialect;
    HgParseContext *context;
    HgNetBuilder net;
    HgIntern *ids;
    HG_VECTOR(Node) nodes;      /* parallel to `ids` */
    SparseMarking final_tokens; /* of the places that have a <finalMarking> */
    Elements arcs, subprocess_pages, final_markings;
    HgIntern *page_arcs; /* of PageArc */
    HG_VECTOR(ReplacedArc) replaced_arcs;
} PnmlReader;

static bool has_name(const HgXmlElement *element, const char *name)
{
    return g_str_equal(element->name, name);
}

static bool has_attribute(const HgXmlElement *element, const char *name, const char *value)
{
    return g_strcmp0(hg_xml_find_attribute(element, name), value) == 0;
}

/* Annotations, and declarations that take effect only through labels that pnml_labels.c checks. */
static bool is_annotation(const HgXmlElement *element)
{
    static const char *const names[] = {
        "name",       "toolspecific", "description", "labels",   "token", "tokenclass", "definition",
        "stategroup", "declaration",  "variables",   "constant", "query", "k-bound",    NULL};
    return g_strv_contains(names, element->name);
}

static HgToken require_attribute(const PnmlReader *reader, const HgXmlElement *element, const char *name)
{
    const char *value = hg_xml_find_attribute(element, name);
    if (value == NULL || *value == '\0')
        hg_parse_fail(reader->context, element->location, "this element needs the attribute '%s'", name);
    return hg_make_word(value, (uint32_t)strlen(value), element->location);
}

static void declare_node(PnmlReader *reader, const HgXmlElement *element, NodeKind kind, size_t level)
{
    const HgToken id = require_attribute(reader, element, "id");
    const HgIndex index = hg_intern(reader->ids, id.text, id.length);
    if (index == reader->nodes.count) {
        HG_PUSH(reader->context->scratch, reader->nodes,
                (Node){.element = element, .kind = kind, .id = id, .level = level});
        return;
    }
    /* A WoPeD subprocess repeats the places that it shares with its parent. */
    const Node *first = &reader->nodes.at[index];
    if (first->level == level || kind != NODE_PLACE || first->kind != NODE_PLACE)
        hg_parse_fail(reader->context, id.location, "the id '%.*s' is used twice", HG_TOKEN_SHOW(id));
    const HgPnmlPlace original = hg_pnml_read_place(&reader->dialect, first->element);
    const HgPnmlPlace copy = hg_pnml_read_place(&reader->dialect, element);
    if ((copy.tokens != 0 && copy.tokens != original.tokens) ||
        (copy.capacity != HG_UNBOUNDED && copy.capacity != original.capacity) ||
        (copy.has_final_tokens && copy.final_tokens != original.final_tokens))
        hg_parse_fail(reader->context, id.location,
                      "the marking or capacity of '%.*s' differs from that in the parent net",
                      HG_TOKEN_SHOW(id));
}

static void collect_page(PnmlReader *reader, const HgXmlElement *page, size_t level)
{
    HgArena *scratch = reader->context->scratch;
    HG_XML_EACH_CHILD (child, page) {
        if (has_name(child, "arc"))
            HG_PUSH(scratch, reader->arcs, child);
        else if (has_name(child, "place"))
            declare_node(reader, child, NODE_PLACE, level);
        else if (has_name(child, "transition"))
            declare_node(reader, child, NODE_TRANSITION, level);
        else if (has_name(child, "referencePlace") || has_name(child, "referenceTransition"))
            declare_node(reader, child, NODE_REFERENCE, level);
        else if (has_name(child, "finalmarkings"))
            HG_PUSH(scratch, reader->final_markings, child);
        else if (has_name(child, "page") && hg_xml_find_child(child, "net") != NULL)
            HG_PUSH(scratch, reader->subprocess_pages, child);
        else if (has_name(child, "page"))
            collect_page(reader, child, level);
        else if (!is_annotation(child))
            hg_pnml_reject_element(&reader->dialect, child);
    }
}

/* WoPeD: <page id="T"><net>...</net></page> replaces the transition T, unless it has no transition yet. */
static void collect_subprocess(PnmlReader *reader, const HgXmlElement *page, size_t level)
{
    const HgToken id = require_attribute(reader, page, "id");
    const HgIndex refined = hg_net_find_name(reader->ids, id);
    if (refined == HG_NONE || reader->nodes.at[refined].kind != NODE_TRANSITION)
        hg_parse_fail(reader->context, page->location,
                      "this subprocess page refines '%.*s', which is not a transition", HG_TOKEN_SHOW(id));
    HG_XML_EACH_CHILD (child, page) {
        if (has_name(child, "net")) {
            if (hg_xml_find_child(child, "transition") != NULL)
                reader->nodes.at[refined].refinement_level = level;
            collect_page(reader, child, level);
        } else if (!is_annotation(child)) {
            hg_pnml_reject_element(&reader->dialect, child);
        }
    }
}

static const HgXmlElement *find_net(PnmlReader *reader, const HgXmlElement *root)
{
    if (!has_name(root, "pnml"))
        hg_pnml_reject_element(&reader->dialect, root);
    const HgXmlElement *net = NULL;
    HG_XML_EACH_CHILD (child, root) {
        if (has_name(child, "feature") && !has_attribute(child, "isGame", "true"))
            reader->dialect.declares_uncoloured = has_attribute(child, "isColored", "false");
        else if (!has_name(child, "net") && !is_annotation(child))
            hg_pnml_reject_element(&reader->dialect, child);
        if (!has_name(child, "net") || has_attribute(child, "active", "false"))
            continue;
        if (net != NULL)
            hg_parse_fail(reader->context, child->location, "a second net in one file is not supported");
        net = child;
    }
    if (net == NULL)
        hg_parse_fail(reader->context, root->location, "this file has no <net>");
    return net;
}

static void add_node(PnmlReader *reader, Node *node)
{
    if (node->kind == NODE_TRANSITION) {
        hg_pnml_check_transition(&reader->dialect, node->element);
        if (node->refinement_level == 0)
            node->index = hg_net_add_transition(&reader->net, node->id);
    } else if (node->kind == NODE_PLACE) {
        const HgPnmlPlace place = hg_pnml_read_place(&reader->dialect, node->element);
        node->index = hg_net_add_place(&reader->net, node->id);
        hg_net_add_tokens(&reader->net, node->index, place.tokens, node->id.location);
        reader->net.model->channels.at[node->index].capacity = place.capacity;
        if (place.has_final_tokens)
            HG_PUSH(reader->context->scratch, reader->final_tokens,
                    (PlaceTokens){node->index, place.final_tokens});
    }
}

/* The place or transition that the attribute `name` of `element` leads to, through any references. */
static const Node *resolve_node(const PnmlReader *reader, const HgXmlElement *element, const char *name)
{
    HgToken id = require_attribute(reader, element, name);
    for (uint32_t depth = 0; depth < HG_MAX_NESTING; depth++) {
        const HgIndex index = hg_net_find_name(reader->ids, id);
        if (index == HG_NONE)
            hg_net_fail_unknown_node(&reader->net, id);
        const Node *node = &reader->nodes.at[index];
        if (node->kind != NODE_REFERENCE)
            return node;
        id = require_attribute(reader, node->element, "ref");
    }
    hg_parse_fail(reader->context, id.location,
                  "these references reach no place or transition within %d steps", HG_MAX_NESTING);
}

static const Node *resolve_kind(const PnmlReader *reader, const HgXmlElement *element, const char *name,
                                NodeKind expected_kind)
{
    const Node *node = resolve_node(reader, element, name);
    if (node->kind != expected_kind)
        hg_parse_fail(reader->context, element->location, "'%s' is not a %s",
                      hg_xml_find_attribute(element, name), NODE_KIND_NAMES[expected_kind]);
    return node;
}

static void check_reference(const PnmlReader *reader, const HgXmlElement *reference)
{
    resolve_kind(reader, reference, "ref",
                 has_name(reference, "referencePlace") ? NODE_PLACE : NODE_TRANSITION);
    if (hg_xml_find_attribute(reference, "initialMarking") != NULL ||
        hg_xml_find_attribute(reference, "capacity") != NULL)
        hg_parse_fail(reader->context, reference->location,
                      "a reference node cannot have a marking or capacity");
    HG_XML_EACH_CHILD (child, reference)
        if (!is_annotation(child))
            hg_pnml_reject_element(&reader->dialect, child);
}

static void add_arc(PnmlReader *reader, const HgXmlElement *element)
{
    const HgPnmlArc arc = hg_pnml_read_arc(&reader->dialect, element);
    const Node *source = resolve_node(reader, element, "source");
    const Node *target = resolve_node(reader, element, "target");
    const bool is_input = source->kind == NODE_PLACE;
    if (target->kind == source->kind)
        hg_parse_fail(reader->context, element->location, "an arc cannot join two %ss",
                      source->element->name);
    const Node *place = is_input ? source : target, *transition = is_input ? target : source;
    if (arc.kind != HG_ARC_NORMAL &&
        (arc.weight == 0 || transition->refinement_level != 0 || (arc.kind == HG_ARC_INHIBITOR && !is_input)))
        hg_parse_fail(reader->context, element->location,
                      "an inhibitor, reset or read arc needs a positive weight, and must lead from a place "
                      "to a plain transition");
    const bool is_output = !is_input && arc.kind == HG_ARC_NORMAL;
    PageArc page_arc = {transition->level, place->index, is_output, arc.weight};
    if (transition->level != 0)
        hg_intern(reader->page_arcs, &page_arc, sizeof page_arc);
    page_arc.level = transition->refinement_level;
    if (transition->refinement_level == 0)
        hg_net_add_arc(&reader->net,
                       (HgParsedArc){transition->index, place->index, is_output ? 0 : arc.weight,
                                     is_output ? arc.weight : 0, element->location, arc.kind});
    else
        HG_PUSH(reader->context->scratch, reader->replaced_arcs, {page_arc, element->location});
}

/* The arcs of a refined transition are dropped, so its subprocess must have a counterpart of each. */
static void check_replaced_arcs(const PnmlReader *reader)
{
    HG_EACH (replaced, reader->replaced_arcs)
        if (hg_intern_find(reader->page_arcs, &replaced->arc, sizeof replaced->arc) == HG_NONE)
            hg_parse_fail(
                reader->context, replaced->location,
                "a subprocess page replaces this arc's transition, but has no arc of weight %u %s '%s'",
                replaced->arc.weight, replaced->arc.is_output ? "to" : "from",
                reader->net.model->channels.at[replaced->arc.place].name);
}

/* The condition that the marking is exactly `marking`. `tokens` is scratch space of one zero for each place.
 */
static const HgExpr *build_marking_test(const PnmlReader *reader, const SparseMarking *marking,
                                        int64_t *tokens)
{
    const HgModel *model = reader->net.model;
    HgExprs tests = {0};
    HG_EACH (entry, *marking)
        tokens[entry->place] += entry->tokens;
    for (HgIndex place = 0; place < model->channels.count; place++) {
        const HgExpr *length =
            hg_expr_new_message(model->arena, HG_OP_LENGTH, (HgSpan){place, 1}, (HgWord){0});
        HG_PUSH(reader->context->scratch, tests,
                hg_build_with_constant(model->arena, HG_OP_EQUAL, length, tokens[place]));
        tokens[place] = 0;
    }
    return hg_build_conjunction(model->arena, tests);
}

static SparseMarking read_final_marking(PnmlReader *reader, const HgXmlElement *element)
{
    if (!has_name(element, "marking"))
        hg_pnml_reject_element(&reader->dialect, element);
    SparseMarking marking = {0};
    HG_XML_EACH_CHILD (entry, element) {
        if (!has_name(entry, "place"))
            hg_pnml_reject_element(&reader->dialect, entry);
        HG_PUSH(reader->context->scratch, marking,
                (PlaceTokens){resolve_kind(reader, entry, "idref", NODE_PLACE)->index,
                              hg_pnml_read_count(&reader->dialect, entry)});
    }
    return marking;
}

static void add_final_markings(PnmlReader *reader)
{
    HgArena *scratch = reader->context->scratch;
    const size_t place_count = reader->net.model->channels.count;
    int64_t *tokens = HG_NEW(scratch, int64_t, place_count);
    HgExprs tests = {0};
    if (reader->final_tokens.count > 0)
        HG_PUSH(scratch, tests, build_marking_test(reader, &reader->final_tokens, tokens));
    HG_EACH (list, reader->final_markings)
        HG_XML_EACH_CHILD (element, *list) {
            hg_parse_check_limit(reader->context, element->location, (tests.count + 1) * place_count,
                                 HG_MAX_CHANNELS, "places in all final markings together");
            const SparseMarking marking = read_final_marking(reader, element);
            HG_PUSH(scratch, tests, build_marking_test(reader, &marking, tokens));
        }
    if (tests.count > 0)
        reader->net.final_markings = hg_build_disjunction(reader->net.model->arena, tests);
}

/* The name of `node` on one line; "" if it has none. */
static char *normalize_name(HgArena *arena, const Node *node)
{
    return g_strstrip(g_strdelimit(hg_arena_strdup(arena, hg_pnml_get_name(node->element)), "\t\n\r", ' '));
}

/* Names each node of `kind` by its <name>, and keeps its id as the alias. A name that is not
 * unique among their names and ids gets the id appended. */
static void assign_names(PnmlReader *reader, NodeKind kind)
{
    HgArena *scratch = reader->context->scratch;
    HgModel *model = reader->net.model;
    const bool are_places = kind == NODE_PLACE;
    HgIntern *taken = are_places ? reader->net.places : reader->net.transitions;
    HgIntern *names = hg_intern_new(scratch, 0);
    uint32_t *use_counts = HG_NEW(scratch, uint32_t, reader->nodes.count);
    HG_VECTOR(const Node *) nodes = {0};
    HG_EACH (node, reader->nodes) {
        if (node->kind != kind || node->refinement_level != 0 || *hg_pnml_get_name(node->element) == '\0')
            continue;
        const char *name = normalize_name(scratch, node);
        use_counts[hg_intern(names, name, strlen(name))]++;
        if (*name != '\0' && !g_str_equal(name, node->id.text))
            HG_PUSH(scratch, nodes, node);
    }
    HG_EACH (each, nodes) {
        const Node *node = *each;
        const char *name = normalize_name(scratch, node);
        if (use_counts[hg_intern_find(names, name, strlen(name))] > 1 ||
            hg_intern_find(taken, name, strlen(name)) != HG_NONE)
            name = hg_arena_printf(scratch, "%s (%s)", name, node->id.text);
        const HgIndex taken_count = hg_intern_get_count(taken);
        if (hg_intern(taken, name, strlen(name)) != taken_count)
            continue;
        const char **own_name =
            are_places ? &model->channels.at[node->index].name : &model->rules.at[node->index].label;
        *(are_places ? &model->channels.at[node->index].alias : &model->rules.at[node->index].alias) =
            *own_name;
        *own_name = hg_arena_strdup(model->arena, name);
    }
}

static void read_pnml(HgParseContext *context, HgModel *model, G_GNUC_UNUSED const HgLoadOptions *options)
{
    PnmlReader reader = {.dialect = {.context = context, .model = model},
                         .context = context,
                         .ids = hg_intern_new(context->scratch, 0),
                         .page_arcs = hg_intern_new(context->scratch, sizeof(PageArc))};
    collect_page(&reader, find_net(&reader, hg_xml_parse(context, model->source, "graphics")), 0);
    for (size_t i = 0; i < reader.subprocess_pages.count; i++)
        collect_subprocess(&reader, reader.subprocess_pages.at[i], i + 1);
    hg_net_begin_model(&reader.net, context, model);
    HG_EACH (node, reader.nodes)
        add_node(&reader, node);
    HG_EACH (node, reader.nodes)
        if (node->kind == NODE_REFERENCE)
            check_reference(&reader, node->element);
    HG_EACH (arc, reader.arcs)
        add_arc(&reader, *arc);
    check_replaced_arcs(&reader);
    add_final_markings(&reader);
    assign_names(&reader, NODE_PLACE);
    assign_names(&reader, NODE_TRANSITION);
    hg_pnml_record_omissions(&reader.dialect);
    hg_net_finish_model(&reader.net);
}

const HgFormat hg_pnml_format = {.name = "pnml", .transcode = hg_xml_transcode, .read = read_pnml};
