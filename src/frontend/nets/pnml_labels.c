#include "frontend/nets/pnml_labels.h"

typedef struct {
    const char *name;
    const char *value;           /* NULL if the label is absent */
    const HgXmlElement *element; /* the label, or the node that has it as an attribute */
    bool is_attribute;
} Label;

typedef HG_VECTOR(Label) Labels;

/* Labels that affect only drawing, documentation or probabilities. */
static const char *const presentational_labels[] = {"id",
                                                    "source",
                                                    "target",
                                                    "name",
                                                    "displayName",
                                                    "label",
                                                    "description",
                                                    "note",
                                                    "uuid",
                                                    "color",
                                                    "angle",
                                                    "orientation",
                                                    "x",
                                                    "y",
                                                    "width",
                                                    "height",
                                                    "positionX",
                                                    "positionY",
                                                    "nameOffsetX",
                                                    "nameOffsetY",
                                                    "markingOffsetX",
                                                    "markingOffsetY",
                                                    "arcpath",
                                                    "invisible",
                                                    "rate",
                                                    "infiniteServer",
                                                    "readVariable",
                                                    "writeVariable",
                                                    "distribution",
                                                    "firingMode",
                                                    NULL};

/* Labels that leave a place/transition net unchanged at these values. */
static const char *const neutral_labels[][2] = {
    {"tagged", "false"}, {"invariant", "< inf"}, {"invariant", "<inf"}, {"urgent", "false"},
    {"player", "0"},     {"type", "dot"},        {"type", "AND"},       {"type", "channel"},
    {"guard", "true"},   {"guard", ""},          {"condition", ""}};

void hg_pnml_reject_element(const HgPnmlDialect *dialect, const HgXmlElement *element)
{
    hg_parse_fail(dialect->context, element->location,
                  "the element <%s> is not supported here, in a place/transition net", element->name);
}

static bool has_name(const Label *label, const char *name)
{
    return g_str_equal(label->name, name);
}

static bool is_xml_attribute(const char *name)
{
    return g_str_has_prefix(name, "xml") || g_str_has_prefix(name, "xsi:");
}

static bool is_value_element(const HgXmlElement *element)
{
    return g_str_equal(element->name, "text") || g_str_equal(element->name, "value");
}

/* The standard stores a label's value in <text>, PIPE in <value>, and TINA in the attribute `value`. */
static const char *get_label_value(const HgXmlElement *label)
{
    const HgXmlElement *child = hg_xml_find_child(label, "text");
    child = child != NULL ? child : hg_xml_find_child(label, "value");
    const char *attribute = hg_xml_find_attribute(label, "value");
    return child != NULL ? child->text : attribute != NULL ? attribute : label->text;
}

const char *hg_pnml_get_name(const HgXmlElement *node)
{
    const HgXmlElement *label = hg_xml_find_child(node, "name");
    const char *attribute = hg_xml_find_attribute(node, "name");
    return label != NULL ? get_label_value(label) : attribute != NULL ? attribute : "";
}

/* Whether `element` has no data besides its id and that of other tools. */
static bool is_blank(const HgXmlElement *element)
{
    for (const char *const *attribute = element->attributes; *attribute != NULL; attribute += 2)
        if (!is_xml_attribute(*attribute) && !g_str_equal(*attribute, "id") && *attribute[1] != '\0')
            return false;
    HG_XML_EACH_CHILD (child, element)
        if (!g_str_equal(child->name, "toolspecific") && !(is_value_element(child) && is_blank(child)))
            return false;
    return *element->text == '\0';
}

/* An empty value selects the label's default, so data in an unknown form gets a value that no label accepts.
 */
static Label make_label(const HgXmlElement *element)
{
    const char *value = get_label_value(element);
    return (Label){element->name, *value != '\0' || is_blank(element) ? value : "<unknown markup>", element,
                   false};
}

/* Petri.NET stores labels as elements of <toolspecific>, and ProM's stochastic nets as its properties. The
 * standard lets a reader skip any other tool's data. */
static void add_tool_labels(const HgPnmlDialect *dialect, const HgXmlElement *data, Labels *labels)
{
    static const char *const names[] = {"weight", "capacity", "priority", "condition", NULL};
    HgArena *scratch = dialect->context->scratch;
    const char *tool = hg_xml_find_attribute(data, "tool");
    HG_XML_EACH_CHILD (child, data) {
        const char *key =
            g_strcmp0(tool, "StochasticPetriNet") == 0 ? hg_xml_find_attribute(child, "key") : NULL;
        if (g_strcmp0(tool, "Petri.NET") == 0 && g_strv_contains(names, child->name))
            HG_PUSH(scratch, *labels, make_label(child));
        else if (g_strcmp0(key, "priority") == 0)
            HG_PUSH(scratch, *labels, (Label){"priority", child->text, child, false});
        else if (g_strcmp0(key, "distributionType") == 0 && !g_str_equal(child->text, "IMMEDIATE"))
            HG_PUSH(scratch, *labels, (Label){"timed", "true", child, false});
    }
}

static Labels list_labels(const HgPnmlDialect *dialect, const HgXmlElement *node)
{
    HgArena *scratch = dialect->context->scratch;
    Labels labels = {0};
    for (const char *const *attribute = node->attributes; *attribute != NULL; attribute += 2)
        if (!g_strv_contains(presentational_labels, *attribute) && !is_xml_attribute(*attribute))
            HG_PUSH(scratch, labels,
                    (Label){attribute[0], g_strstrip(hg_arena_strdup(scratch, attribute[1])), node, true});
    HG_XML_EACH_CHILD (child, node) {
        if (g_str_equal(child->name, "toolspecific"))
            add_tool_labels(dialect, child, &labels);
        else if (!g_strv_contains(presentational_labels, child->name))
            HG_PUSH(scratch, labels, make_label(child));
    }
    return labels;
}

static bool is_neutral(const HgPnmlDialect *dialect, const Label *label)
{
    for (size_t i = 0; i < G_N_ELEMENTS(neutral_labels); i++)
        if (has_name(label, neutral_labels[i][0]) && g_str_equal(label->value, neutral_labels[i][1]))
            return true;
    return dialect->declares_uncoloured && g_str_has_prefix(label->name, "hl");
}

static void require_neutral(const HgPnmlDialect *dialect, const Label *label)
{
    if (is_neutral(dialect, label))
        return;
    if (!label->is_attribute)
        hg_pnml_reject_element(dialect, label->element);
    hg_parse_fail(dialect->context, label->element->location,
                  "the attribute %s=\"%s\" is not supported here, in a place/transition net", label->name,
                  label->value);
}

static uint32_t parse_number(const HgPnmlDialect *dialect, const char *text, HgLocation location)
{
    text += text[0] == '+' && g_ascii_isdigit(text[1]); /* XML Schema allows the sign */
    return hg_net_parse_count(dialect->context, hg_make_word(text, (uint32_t)strlen(text), location));
}

/* PIPE's "CLASS,COUNT,CLASS,COUNT". A net that uses one token class is a place/transition net. */
static uint32_t parse_token_classes(HgPnmlDialect *dialect, const Label *label)
{
    const HgLocation location = label->element->location;
    char **fields = hg_arena_own(dialect->context->scratch, g_strsplit(label->value, ",", -1),
                                 (GDestroyNotify)g_strfreev);
    uint32_t total = 0;
    for (; *fields != NULL; fields += 2) {
        if (fields[1] == NULL || g_ascii_isdigit(*g_strstrip(fields[0])))
            return parse_number(dialect, label->value, location);
        const uint32_t count = parse_number(dialect, g_strstrip(fields[1]), location);
        if (count == 0)
            continue;
        if (dialect->colour != NULL && (total > 0 || !g_str_equal(dialect->colour, fields[0])))
            hg_parse_fail(
                dialect->context, location,
                "coloured nets are not supported, and this one has tokens of the classes '%s' and '%s'",
                dialect->colour, fields[0]);
        dialect->colour = fields[0];
        total = count;
    }
    return total;
}

static uint32_t parse_count(HgPnmlDialect *dialect, const Label *label)
{
    size_t value_count = !label->is_attribute && *label->element->text != '\0';
    for (const HgXmlElement *child = label->is_attribute ? NULL : label->element->first_child; child != NULL;
         child = child->next_sibling) {
        if (is_value_element(child))
            value_count++;
        else if (!g_str_equal(child->name, "toolspecific"))
            hg_pnml_reject_element(dialect, child);
    }
    if (value_count > 1)
        hg_parse_fail(dialect->context, label->element->location,
                      "expected a number, found %zu values in <%s>", value_count, label->name);
    return strchr(label->value, ',') != NULL ? parse_token_classes(dialect, label)
                                             : parse_number(dialect, label->value, label->element->location);
}

uint32_t hg_pnml_read_count(HgPnmlDialect *dialect, const HgXmlElement *label)
{
    const Label parsed = make_label(label);
    return parse_count(dialect, &parsed);
}

/* `*count` is HG_NONE until a label sets it. Some tools write a value twice, and the two must agree. */
static void set_count(HgPnmlDialect *dialect, const Label *label, uint32_t *count)
{
    if (*label->value == '\0')
        return;
    const uint32_t value = parse_count(dialect, label);
    if (*count != HG_NONE && *count != value)
        hg_parse_fail(dialect->context, label->element->location,
                      "this %s of %u contradicts the earlier value %u", label->name, value, *count);
    *count = value;
}

HgPnmlPlace hg_pnml_read_place(HgPnmlDialect *dialect, const HgXmlElement *place)
{
    uint32_t tokens = HG_NONE, capacity = HG_NONE, final_tokens = HG_NONE;
    const Labels labels = list_labels(dialect, place);
    HG_EACH (label, labels) {
        if (has_name(label, "initialMarking"))
            set_count(dialect, label, &tokens);
        else if (has_name(label, "finalMarking"))
            set_count(dialect, label, &final_tokens);
        else if (!has_name(label, "capacity"))
            require_neutral(dialect, label);
        else if (!g_str_equal(label->value, "Unlimited"))
            set_count(dialect, label, &capacity);
    }
    /* PIPE writes a capacity of 0 for none. */
    return (HgPnmlPlace){.tokens = tokens == HG_NONE ? 0 : tokens,
                         .capacity = capacity == HG_NONE || capacity == 0 ? HG_UNBOUNDED : capacity,
                         .has_final_tokens = final_tokens != HG_NONE,
                         .final_tokens = final_tokens == HG_NONE ? 0 : final_tokens};
}

static HgArcKind parse_arc_kind(const HgPnmlDialect *dialect, const Label *label)
{
    static const struct {
        const char *name;
        HgArcKind kind;
    } kinds[] = {{"", HG_ARC_NORMAL},
                 {"normal", HG_ARC_NORMAL},
                 {"timed", HG_ARC_NORMAL},
                 {"read", HG_ARC_READ},
                 {"test", HG_ARC_READ},
                 {"inhibitor", HG_ARC_INHIBITOR},
                 {"inhibition", HG_ARC_INHIBITOR},
                 {"tapnInhibitor", HG_ARC_INHIBITOR},
                 {"reset", HG_ARC_RESET}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ascii_strcasecmp(label->value, kinds[i].name) == 0)
            return kinds[i].kind;
    hg_parse_fail(dialect->context, label->element->location, "arcs of type '%s' are not supported",
                  label->value);
}

HgPnmlArc hg_pnml_read_arc(HgPnmlDialect *dialect, const HgXmlElement *arc)
{
    HgArcKind kind = HG_ARC_NORMAL;
    uint32_t weight = HG_NONE;
    const Labels labels = list_labels(dialect, arc);
    HG_EACH (label, labels) {
        if (has_name(label, "type") || has_name(label, "arctype")) {
            const HgArcKind declared = parse_arc_kind(dialect, label);
            if (kind != HG_ARC_NORMAL && kind != declared)
                hg_parse_fail(dialect->context, label->element->location,
                              "this arc already has another type");
            kind = declared;
        } else if (!has_name(label, "inscription") && !has_name(label, "weight")) {
            require_neutral(dialect, label);
        } else if (label->is_attribute && has_name(label, "inscription") && g_str_equal(label->value, "1") &&
                   hg_xml_find_attribute(arc, "weight") != NULL) {
            continue; /* TAPAAL writes this inscription on an output arc of any weight */
        } else if (*label->value != '[' && *label->value != '(') {
            set_count(dialect, label, &weight);
        } else if (!g_str_equal(label->value, "[0,inf)")) {
            hg_parse_fail(dialect->context, label->element->location,
                          "the time interval %s is not supported: only [0,inf) is untimed", label->value);
        }
    }
    return (HgPnmlArc){kind, weight == HG_NONE ? 1 : weight};
}

void hg_pnml_check_transition(HgPnmlDialect *dialect, const HgXmlElement *transition)
{
    const char *priority = "", *timing = "false";
    const Labels labels = list_labels(dialect, transition);
    HG_EACH (label, labels) {
        if (has_name(label, "priority"))
            priority = label->value;
        else if (has_name(label, "timed"))
            timing = label->value;
        else if (has_name(label, "guard") && !is_neutral(dialect, label))
            dialect->guarded_transition = transition;
        else if (!has_name(label, "weight")) /* a transition's weight is a probability */
            require_neutral(dialect, label);
    }
    if (dialect->priority == NULL) {
        dialect->priority = priority;
        dialect->timing = timing;
    }
    if (!g_str_equal(priority, dialect->priority) || !g_str_equal(timing, dialect->timing))
        dialect->prioritized_transition = transition;
}

void hg_pnml_record_omissions(const HgPnmlDialect *dialect)
{
    dialect->model->omits_priorities = dialect->prioritized_transition != NULL;
    dialect->model->omits_guards = dialect->guarded_transition != NULL;
    if (dialect->model->omits_priorities)
        hg_model_warn(
            dialect->model, dialect->prioritized_transition->location,
            "verdicts are about the untimed net without priorities, but this transition differs from "
            "the first in its priority or in being timed");
    if (dialect->model->omits_guards)
        hg_model_warn(
            dialect->model, dialect->guarded_transition->location,
            "verdicts are about the control flow of this data Petri net, without guards such as this "
            "one");
}
