#include "runtime/adapters/cuda/adapter.h"
#include "runtime/core/spin_lock.h"

/* Far more than CUPTI's buffers and the driver's queues hold. */
enum { KEPT_LAUNCHES = 1 << 17 };

static struct spin_lock lock;
static struct id_map places;
static struct {
    struct launch launch;
    uint32_t correlation;
} launches[KEPT_LAUNCHES];
static uint32_t next_place;

void remember_launch(uint32_t correlation, struct launch launch)
{
    spin_lock(&lock);
    if (id_map_get(&places, launches[next_place].correlation) == next_place)
        id_map_remove(&places, launches[next_place].correlation);
    launches[next_place].launch = launch;
    launches[next_place].correlation = correlation;
    id_map_put(&places, correlation, next_place);
    next_place = (next_place + 1) % KEPT_LAUNCHES;
    spin_unlock(&lock);
}

bool recall_launch(uint32_t correlation, struct launch *launch)
{
    spin_lock(&lock);
    uint32_t place = id_map_get(&places, correlation);
    if (place != NO_ID)
        *launch = launches[place].launch;
    spin_unlock(&lock);
    return place != NO_ID;
}
