#include "runtime/core/lines.h"

enum { BUCKET_BITS = 10 };

struct chain all_line_shares;

void add_time_to_line(struct recorder *recorder, const struct node *node, const struct path_line *place, uint64_t time)
{
    if (unlikely(!recorder->line_shares) &&
        !(recorder->line_shares = arena_allocate(&recorder->arena, sizeof(struct line_share *) << BUCKET_BITS)))
        return;
    struct line_share **bucket =
        &recorder->line_shares[((uintptr_t)node * 31 + (uintptr_t)place) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    struct line_share *share = *bucket;
    while (share && (share->node != node || share->place != place))
        share = share->next_in_bucket;
    if (!share && (share = arena_allocate(&recorder->arena, sizeof *share))) {
        *share = (struct line_share){node, place, .next_in_bucket = *bucket};
        *bucket = share;
        chain_add(&all_line_shares, &share->link);
    }
    if (share)
        share->time += time;
}
