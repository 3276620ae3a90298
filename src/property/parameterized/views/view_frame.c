/* Paths and their choices, the slots of a frame, and the codes of values. */
#include "property/parameterized/views/view_analysis.h"

enum { PATH_ABANDONED = 1, PATH_FAILED };

void hg_view_reset_views(HgViewAnalysis *self)
{
    self->views = hg_intern_new(self->arena, hg_view_get_size(self));
    self->bucket_keys = hg_intern_new(self->arena, hg_view_get_frame_size(self, self->fixed_count));
    self->tasks = hg_intern_new(self->arena, sizeof(HgViewTask));
    self->buckets.count = 0;
    self->view_buffer = HG_NEW(self->arena, uint8_t, hg_view_get_size(self));
    self->path.current = HG_NEW(self->arena, uint8_t, hg_view_get_frame_size(self, HG_VIEW_MAX_SLOTS));
    self->path.next = HG_NEW(self->arena, uint8_t, hg_view_get_frame_size(self, HG_VIEW_MAX_SLOTS));
}

uint8_t *hg_view_project(HgViewAnalysis *self, const uint8_t *frame, HgIndex slot)
{
    uint8_t *view = self->view_buffer;
    const size_t fixed_size = hg_view_get_frame_size(self, self->fixed_count);
    memcpy(view, frame, fixed_size);
    if (slot != HG_NONE)
        memcpy(view + fixed_size, frame + hg_view_get_frame_size(self, slot), self->block_size);
    HG_EACH (pointer, self->pointers) {
        if (view[pointer->cell] < pointer->first_slot_code + self->fixed_count)
            continue;
        const bool is_generic = view[pointer->cell] - pointer->first_slot_code == slot;
        view[pointer->cell] =
            (uint8_t)(pointer->first_slot_code + (is_generic ? self->fixed_count : HG_VIEW_ANONYMOUS));
    }
    return view;
}

HgIndex hg_view_get_bucket(HgViewAnalysis *self, HgIndex view)
{
    const HgIndex bucket =
        hg_intern(self->bucket_keys, hg_view_project(self, hg_view_get_cells(self, view), HG_NONE),
                  hg_view_get_frame_size(self, self->fixed_count));
    if (bucket == self->buckets.count)
        HG_PUSH(self->arena, self->buckets, {0});
    return bucket;
}

HgIndex hg_view_intern(HgViewAnalysis *self, const uint8_t *cells)
{
    const HgIndex count = hg_intern_get_count(self->views);
    const HgIndex view = hg_intern(self->views, cells, hg_view_get_size(self));
    if (view == count) {
        const HgIndex bucket = hg_view_get_bucket(self, view);
        HG_PUSH(self->arena, self->buckets.at[bucket], view);
    }
    return view;
}

static bool run_path(HgViewAnalysis *self, bool (*run)(HgViewAnalysis *self, gpointer data), gpointer data)
{
    switch (setjmp(self->path.exit)) {
    case PATH_ABANDONED:
        return true;
    case PATH_FAILED:
        return false;
    default:
        return run(self, data);
    }
}

bool hg_view_run_paths(HgViewAnalysis *self, HgViewMode mode, HgIndex view,
                       bool (*run)(HgViewAnalysis *self, gpointer data), gpointer data)
{
    HgViewPath *path = &self->path;
    const size_t size = hg_view_get_size(self);
    path->bucket = view != HG_NONE ? hg_view_get_bucket(self, view) : HG_NONE;
    path->choices.count = 0;
    do {
        hg_budget_charge(hg_arena_get_budget(self->arena), 4);
        if (++self->path_count == self->options->max_paths)
            hg_view_fail(self, HG_VIEW_UNSUPPORTED, (HgLocation){0}, "the abstraction has too many states");
        if (view != HG_NONE)
            memcpy(path->current, hg_view_get_cells(self, view), size);
        else
            memset(path->current, 0, size);
        memcpy(path->next, path->current, size);
        path->mode = mode;
        path->slot_count = self->fixed_count + !path->current[HG_VIEW_CELL_CLOSED];
        path->choice_count = path->sends.count = path->marks.count = path->heads.count = 0;
        path->guesses.count = 0;
        path->is_uncertain = path->is_sealed = path->has_no_step = false;
        path->loop_body = NULL;
        if (!run_path(self, run, data))
            return false;
        /* The next path differs in the last choice that has another outcome. */
        HgViewChoice *choices = path->choices.at;
        while (path->choices.count > 0 &&
               ++choices[path->choices.count - 1].outcome == choices[path->choices.count - 1].count)
            path->choices.count--;
    } while (path->choices.count > 0);
    return true;
}

void hg_view_abandon_path(HgViewAnalysis *self)
{
    longjmp(self->path.exit, PATH_ABANDONED);
}

uint32_t hg_view_choose(HgViewAnalysis *self, uint32_t count)
{
    HgViewPath *path = &self->path;
    if (path->mode == HG_VIEW_FOLDING) {
        path->is_uncertain = true;
        return 0;
    }
    if (count == 0)
        hg_view_abandon_path(self);
    if (path->choice_count == path->choices.count)
        HG_PUSH(self->arena, path->choices, {0, count});
    return path->choices.at[path->choice_count++].outcome;
}

bool hg_view_can_add_slot(const HgViewAnalysis *self)
{
    const HgViewPath *path = &self->path;
    return path->mode >= HG_VIEW_STEPPING && !path->is_sealed && path->slot_count < HG_VIEW_MAX_SLOTS;
}

HgIndex hg_view_add_slot(HgViewAnalysis *self)
{
    HgViewPath *path = &self->path;
    if (path->current[HG_VIEW_CELL_CLOSED])
        hg_view_abandon_path(self);
    if (!hg_view_can_add_slot(self) && path->mode == HG_VIEW_TESTING)
        longjmp(path->exit, PATH_FAILED);
    if (!hg_view_can_add_slot(self))
        hg_view_refuse(self, path->sides[0].rule->location,
                       "a step that uses so many indices, or a computed one after a loop over all of them");
    const HgIndices *bucket = &self->buckets.at[path->bucket];
    const uint8_t *view = hg_view_get_cells(self, bucket->at[hg_view_choose(self, (uint32_t)bucket->count)]);
    const HgIndex slot = path->slot_count++;
    HG_EACH (pointer, self->pointers) {
        if (view[pointer->cell] != pointer->first_slot_code + self->fixed_count)
            continue;
        const uint8_t anonymous = (uint8_t)(pointer->first_slot_code + HG_VIEW_ANONYMOUS);
        if (path->current[pointer->cell] != anonymous)
            hg_view_abandon_path(self);
        path->current[pointer->cell] = (uint8_t)(pointer->first_slot_code + slot);
        if (path->next[pointer->cell] == anonymous)
            path->next[pointer->cell] = path->current[pointer->cell];
    }
    const uint8_t *block = view + hg_view_get_frame_size(self, self->fixed_count);
    memcpy(path->current + hg_view_get_frame_size(self, slot), block, self->block_size);
    memcpy(path->next + hg_view_get_frame_size(self, slot), block, self->block_size);
    return slot;
}

void hg_view_resolve_pointer(HgViewAnalysis *self, HgViewPointer pointer)
{
    const HgIndex anonymous = pointer.first_slot_code + HG_VIEW_ANONYMOUS;
    if (self->path.next[pointer.cell] != anonymous)
        return;
    hg_view_add_slot(self);
    if (self->path.next[pointer.cell] == anonymous)
        hg_view_abandon_path(self);
}

uint32_t hg_view_count_codes(const HgViewAnalysis *self, const HgViewDomain *domain)
{
    return domain->has_none + domain->constant_count + (domain->has_indices ? self->path.slot_count : 0);
}

HgAbstractValue hg_view_decode(const HgViewAnalysis *self, const HgViewDomain *domain, uint32_t code)
{
    if (domain->is_opaque)
        return HG_UNKNOWN_VALUE;
    if (domain->has_none && code-- == 0)
        return (HgAbstractValue){HG_ABSTRACT_NONE, 0};
    if (code < domain->constant_count)
        return hg_abstract_integer((int64_t)domain->low.number + code);
    const HgIndex slot = code - domain->constant_count;
    return slot < self->refinement.literal_count ? self->refinement.literals[slot]
                                                 : (HgAbstractValue){HG_ABSTRACT_SLOT, (int32_t)slot};
}

uint32_t hg_view_choose_code(HgViewAnalysis *self, const HgViewDomain *domain)
{
    if (domain->is_opaque)
        return 0;
    const uint32_t count = hg_view_count_codes(self, domain);
    const uint32_t code =
        hg_view_choose(self, count + (domain->has_indices && !self->path.current[HG_VIEW_CELL_CLOSED]));
    if (code == count && self->path.mode == HG_VIEW_INITIALIZING)
        return code - self->path.slot_count + HG_VIEW_ANONYMOUS;
    if (code == count)
        hg_view_add_slot(self);
    return code;
}

bool hg_view_domain_contains(const HgViewAnalysis *self, const HgViewDomain *domain, HgAbstractValue value)
{
    if (value.kind == HG_ABSTRACT_NONE)
        return domain->has_none;
    if (value.kind == HG_ABSTRACT_UNKNOWN || domain->low.kind != HG_ABSTRACT_INTEGER)
        return false;
    const int64_t first = self->family->first;
    const int64_t least = value.kind == HG_ABSTRACT_SLOT
                              ? self->first_index
                              : value.number + (value.kind == HG_ABSTRACT_PARAMETER ? first : 0);
    if (least < domain->low.number)
        return false;
    if (domain->high.kind == HG_ABSTRACT_INTEGER)
        return value.kind == HG_ABSTRACT_INTEGER && value.number <= domain->high.number;
    return domain->high.kind == HG_ABSTRACT_PARAMETER &&
           (value.kind == HG_ABSTRACT_SLOT ? self->last_offset : least - first) <= domain->high.number;
}

HgIndex hg_view_encode(HgViewAnalysis *self, const HgViewDomain *domain, HgAbstractValue value)
{
    self->path.is_uncertain |= !hg_view_domain_contains(self, domain, value);
    if (domain->is_opaque)
        return 0;
    if (value.kind == HG_ABSTRACT_NONE)
        return domain->has_none ? 0 : HG_NONE;
    HgIndex slot = value.kind == HG_ABSTRACT_SLOT ? (HgIndex)value.number : HG_NONE;
    if (value.kind == HG_ABSTRACT_INTEGER) {
        const int64_t offset = (int64_t)value.number - domain->low.number;
        if (offset >= 0 && offset < domain->constant_count)
            return domain->has_none + (HgIndex)offset;
        if (offset < 0 || !domain->has_indices)
            return HG_NONE;
    }
    if (domain->has_indices && (value.kind == HG_ABSTRACT_INTEGER || value.kind == HG_ABSTRACT_PARAMETER))
        slot = hg_view_require_literal(self, value);
    return slot != HG_NONE && domain->has_indices ? domain->has_none + domain->constant_count + slot
                                                  : hg_view_choose_code(self, domain);
}

bool hg_view_locate(HgViewAnalysis *self, const HgCellTable *table, HgAbstractValue *subscripts,
                    HgIndex *cell)
{
    HgIndex offset = 0, slot = 0;
    for (size_t i = 0; i < table->dimensions.count; i++) {
        const HgViewDomain *domain = &table->dimensions.at[i];
        const HgIndex code = hg_view_encode(self, domain, subscripts[i]);
        if (code == HG_NONE)
            return false;
        if (domain->is_opaque)
            continue;
        subscripts[i] = hg_view_decode(self, domain, code);
        if (domain->has_indices)
            slot = code;
        else
            offset = offset * (domain->has_none + domain->constant_count) + code;
    }
    *cell = table->first_cell == HG_NONE || slot == HG_VIEW_ANONYMOUS
                ? HG_NONE
                : table->first_cell + offset + (table->is_local ? hg_view_get_frame_size(self, slot) : 0);
    return true;
}
