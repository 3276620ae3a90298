/* Theorems are numbered as in Masson and Schnoebelen, "On Verifying Fair Lossy Channel Systems". */
#include "layout/layout.h"
#include "layout/monotonicity.h"
#include "model/claim.h"
#include "model/ctl.h"

const char *hg_class_get_name(HgClass class)
{
    static const char *const names[] = {"decidable", "undecidable", "open"};
    return names[class];
}

bool hg_layout_is_insensitive(const HgLayout *layout)
{
    /* The proof only empties channels and drops sends, so it holds however they reorder or duplicate. */
    return hg_layout_is_pure(layout) && !layout->summary.has_multiplexing_in_cycle;
}

static HgClassification make_decidable(const char *reason)
{
    return (HgClassification){HG_DECIDABLE, reason};
}

static HgClassification make_undecidable(const char *reason)
{
    return (HgClassification){HG_UNDECIDABLE, reason};
}

static HgClassification make_open(const char *reason)
{
    return (HgClassification){HG_OPEN, reason};
}

static const char NOT_FIFO[] =
    "the theorem for this layout is about unbounded channels that neither reorder nor duplicate";

static HgClassification classify_weak_termination(const HgLayoutSummary *summary)
{
    if (!summary->has_multiplexing_in_cycle)
        return make_decidable("no multiplexing inside a cycle, so fairness changes nothing (Corollary 5.3)");
    if (summary->channel_count == 1)
        return summary->has_non_fifo ? make_open(NOT_FIFO) : make_decidable("a single channel (Theorem 4.1)");
    if (summary->tape.has_double_loop)
        return make_undecidable(
            "a component writes and reads two channels, and another reads one (Theorem 3.6)");
    return make_open("multiplexing inside a cycle, but neither Theorem 3.6 nor Theorem 4.1 applies");
}

static HgClassification classify_strong_termination(const HgLayoutSummary *summary)
{
    if (!summary->has_multiplexing_in_cycle)
        return make_decidable("no multiplexing inside a cycle, so fairness changes nothing (Theorem 5.1)");
    return summary->tape.has_multiplexing_in_cycle
               ? make_undecidable("multiplexing inside a cycle (Theorem 5.1)")
               : make_open(NOT_FIFO);
}

static HgClassification classify_fair_inevitability(const HgLayoutSummary *summary)
{
    if (summary->component_count <= 1)
        return make_decidable("a single component, so every run is fair");
    return summary->tape.has_cycle
               ? make_undecidable("several components and a cycle (Theorem 6.1)")
               : make_open("several components, but no cycle of unbounded FIFO channels for Theorem 6.1");
}

static bool is_termination_problem(HgDecisionProblem problem)
{
    return problem == HG_PROBLEM_TERMINATION || problem == HG_PROBLEM_WEAK_FAIR_TERMINATION ||
           problem == HG_PROBLEM_STRONG_FAIR_TERMINATION;
}

static HgClassification classify_net(HgDecisionProblem problem)
{
    if (problem == HG_PROBLEM_REACHABILITY)
        return make_decidable("coverability in a Petri net, where more tokens disable nothing");
    if (is_termination_problem(problem))
        return make_decidable("termination of a Petri net, where more tokens disable nothing");
    return make_open("on a Petri net, the theorems used here cover termination and coverability");
}

static HgClassification classify_summary(const HgLayoutSummary *summary, bool has_counters,
                                         HgDecisionProblem problem)
{
    if (!summary->has_unbounded)
        return make_decidable("finite, since no channel can grow without bound");
    /* A place holds no word, so no undecidability proof applies to a net, even a lossy one. */
    if (has_counters && (summary->has_unbounded_reliable || problem == HG_PROBLEM_OTHER))
        return classify_net(problem);
    if (summary->has_reliable_cycle)
        return make_undecidable(
            "unbounded reliable channels form a cycle, which can simulate a Turing machine");
    if (summary->has_unbounded_reliable)
        return make_open("unbounded reliable channels, which form no cycle");
    if (problem <= HG_PROBLEM_INEVITABILITY)
        return make_decidable("on lossy channels, by Higman's lemma (Abdulla and Jonsson)");

    const bool pure = !summary->has_non_lossy && !summary->has_shared_variable;
    if (pure && problem == HG_PROBLEM_WEAK_FAIR_TERMINATION)
        return classify_weak_termination(summary);
    if (pure && problem == HG_PROBLEM_STRONG_FAIR_TERMINATION)
        return classify_strong_termination(summary);
    if (pure && problem == HG_PROBLEM_FAIR_INEVITABILITY)
        return classify_fair_inevitability(summary);
    if (has_counters)
        return classify_net(problem);
    if (!summary->has_unbounded_on_fifo_cycle)
        return make_open("no unbounded FIFO channel lies on a cycle, and no theorem used here applies");
    return make_undecidable(problem == HG_PROBLEM_OTHER
                                ? "an unbounded channel lies on a cycle"
                                : "the system is not pure, and an unbounded channel lies on a cycle");
}

static HgClassification classify_probability(const HgLayout *layout)
{
    const HgLayoutSummary *summary = &layout->summary;
    if (!summary->has_unbounded)
        return make_decidable("a finite Markov decision process, whose values solve a linear program");
    if (!layout->has_counters && (summary->has_reliable_cycle || summary->has_unbounded_on_fifo_cycle))
        return make_undecidable(
            "a loss rate may be 0, and then a cycle of channels can simulate a Turing machine");
    return make_open("no theorem used here covers probabilities on unbounded channels");
}

/* A system has a fair infinite run if and only if one of its parts has, so termination is as hard as on the
 * hardest part. Any other claim can relate the parts. */
HgClassification hg_classify_problem(const HgLayout *layout, HgDecisionProblem problem)
{
    static const int hardness[] = {[HG_DECIDABLE] = 0, [HG_OPEN] = 1, [HG_UNDECIDABLE] = 2};
    if (problem == HG_PROBLEM_EQUIFAIRNESS)
        return make_open("`equifair` compares unbounded counts, which no theorem used here covers");
    if (problem == HG_PROBLEM_PROBABILITY)
        return classify_probability(layout);
    if (problem == HG_PROBLEM_ALMOST_SURE)
        return layout->summary.has_unbounded_reliable
                   ? make_open("`random` does not apply to unbounded reliable channels")
                   : make_decidable("under random losses, empty channels recur with probability 1");
    if (problem == HG_PROBLEM_CTL_REACHABILITY && layout->summary.has_unbounded &&
        !layout->summary.has_unbounded_reliable && !layout->has_extended_arcs)
        return make_decidable("on lossy channels, by Higman's lemma (Baier, Bertrand and Schnoebelen)");
    if (problem >= HG_PROBLEM_PAST_SAFETY) /* a monitor is a control state, which a net lacks */
        problem = problem == HG_PROBLEM_PAST_SAFETY && !layout->has_counters ? HG_PROBLEM_REACHABILITY
                                                                             : HG_PROBLEM_OTHER;
    /* The theorems assume that every step belongs to a task, and that a run ends only where it is blocked. */
    if (layout->has_optional_rules && problem >= HG_PROBLEM_INEVITABILITY)
        problem = HG_PROBLEM_OTHER;
    if (layout->has_extended_arcs && layout->summary.has_unbounded)
        return make_open("the theorems used here do not cover inhibitor and reset arcs");
    const HgClassification whole = classify_summary(&layout->summary, layout->has_counters, problem);
    if (whole.class == HG_DECIDABLE || !is_termination_problem(problem))
        return whole;
    HgClassification hardest = make_decidable("decidable on each independent part of the layout");
    HG_EACH (part, layout->parts) {
        const HgClassification classification = classify_summary(part, layout->has_counters, problem);
        if (layout->parts.count == 1 || hardness[classification.class] > hardness[hardest.class])
            hardest = classification;
    }
    return hardest;
}

typedef enum { NO_FAIRNESS, WEAK_COMPONENTS, STRONG_COMPONENTS, OTHER_FAIRNESS, RANDOM } FairnessKind;

static FairnessKind get_fairness(const HgLayout *layout, const HgProperty *property)
{
    FairnessKind strongest = NO_FAIRNESS;
    HG_EACH (assumption, property->assumptions) {
        FairnessKind fairness = assumption->kind == HG_ASSUME_RANDOM ? RANDOM : OTHER_FAIRNESS;
        if (assumption->kind <= HG_ASSUME_STRONG && assumption->tasks == HG_TASKS_COMPONENTS &&
            assumption->span.count == layout->components.count)
            fairness = assumption->kind == HG_ASSUME_WEAK ? WEAK_COMPONENTS : STRONG_COMPONENTS;
        strongest = MAX(strongest, fairness);
    }
    return strongest;
}

static HgDecisionProblem get_problem(const HgProperty *property, FairnessKind fairness)
{
    if (property->kind <= HG_CLAIM_IN_RANGE)
        return HG_PROBLEM_REACHABILITY;
    if (property->kind == HG_CLAIM_BOUNDED || property->kind > HG_CLAIM_TEMPORAL ||
        fairness == OTHER_FAIRNESS)
        return HG_PROBLEM_OTHER;
    if (property->kind == HG_CLAIM_TERMINATES)
        return fairness == NO_FAIRNESS       ? HG_PROBLEM_TERMINATION
               : fairness == WEAK_COMPONENTS ? HG_PROBLEM_WEAK_FAIR_TERMINATION
                                             : HG_PROBLEM_STRONG_FAIR_TERMINATION;
    if (property->goal == NULL || property->premise != NULL || (property->goal->uses & HG_USES_EVENTS))
        return HG_PROBLEM_OTHER;
    return fairness == NO_FAIRNESS ? HG_PROBLEM_INEVITABILITY : HG_PROBLEM_FAIR_INEVITABILITY;
}

static HgDecisionProblem get_ctl_problem(const HgProperty *property)
{
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_EQUIFAIR)
            return HG_PROBLEM_EQUIFAIRNESS;
    return hg_property_is_always_feasible(property) && !hg_ctl_has_cycle_operator(property->ctl)
               ? HG_PROBLEM_CTL_REACHABILITY
               : HG_PROBLEM_CTL;
}

HgClassification hg_classify(const HgLayout *layout, const HgProperty *property)
{
    if (property->kind == HG_CLAIM_CTL)
        return hg_classify_problem(layout, get_ctl_problem(property));
    const FairnessKind fairness = get_fairness(layout, property);
    if (fairness == RANDOM || property->kind == HG_CLAIM_PROBABILITY)
        return hg_classify_problem(layout,
                                   fairness == RANDOM ? HG_PROBLEM_ALMOST_SURE : HG_PROBLEM_PROBABILITY);
    const bool is_unbounded_vas =
        layout->has_counters && layout->summary.has_unbounded && !layout->has_extended_arcs;
    if (is_unbounded_vas && property->kind == HG_CLAIM_SOUND && !layout->has_capacity)
        return make_decidable("soundness of a workflow net (van der Aalst)");
    if (property->kind > HG_CLAIM_TEMPORAL && layout->summary.has_unbounded &&
        !layout->summary.has_reliable_cycle)
        return make_open("no theorem used here covers branching-time claims on unbounded channels");
    if (is_unbounded_vas && property->kind == HG_CLAIM_BOUNDED)
        return make_open(
            "a coverability tree would decide it (Karp and Miller), but no engine here builds a whole one");
    HgDecisionProblem problem = get_problem(property, fairness);
    if (layout->has_counters && layout->summary.has_unbounded_reliable &&
        problem == HG_PROBLEM_REACHABILITY && !hg_property_is_coverability(property))
        problem = HG_PROBLEM_OTHER;
    return hg_classify_problem(layout, problem);
}

HgClassification hg_classify_extended(const HgLayout *layout, const HgProperty *property, bool has_monitor)
{
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_EQUIFAIR)
            return hg_classify_problem(layout, HG_PROBLEM_EQUIFAIRNESS);
    return hg_classify_problem(layout, has_monitor ? HG_PROBLEM_PAST_SAFETY : HG_PROBLEM_TEMPORAL);
}
