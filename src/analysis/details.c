#include "analysis/details.h"

#include "analysis/replay/revisit.h"

static uint64_t known_size(uint64_t bytes)
{
    return bytes == UINT64_MAX ? 0 : bytes;
}

void add_traffic(struct details *details, struct traffic traffic)
{
    uint64_t key = pair_key(traffic.path, (uint32_t)traffic.peer << 1 | traffic.is_fetched);
    uint32_t index = id_map_get(&details->traffic_by_path_and_peer, key);
    if (unlikely(index == NO_ID)) {
        index = (uint32_t)arrlenu(details->traffic);
        id_map_put(&details->traffic_by_path_and_peer, key, index);
        arrput(details->traffic, ((struct traffic){traffic.path, traffic.peer, traffic.is_fetched}));
    }
    details->traffic[index].messages += traffic.messages;
    details->traffic[index].bytes += known_size(traffic.bytes);
}

void set_receive_size(struct details *details, size_t transfer, uint64_t bytes)
{
    if (transfer >= arrlenu(details->receive_sizes))
        arrsetlen(details->receive_sizes, transfer + 1);
    details->receive_sizes[transfer] = known_size(bytes);
}

void details_free(struct details *details)
{
    if (!details)
        return;
    arrfree(details->marks);
    arrfree(details->steps);
    arrfree(details->received);
    arrfree(details->accesses);
    arrfree(details->traffic);
    arrfree(details->critical);
    id_map_free(&details->traffic_by_path_and_peer);
    arrfree(details->receive_sizes);
    free(details->shifts);
    seek_points_free(details->seek_points);
    arrfree(details->forks);
    free(details);
}
