/* The events of OpenACC's profiling interface, as regions on the host. */
#include <acc_prof.h>

#include "base/files.h"
#include "runtime/adapters/device/ranges.h"
#include "runtime/core/process.h"

/* Each event's end has the next number. */
static const struct {
    const char *name;
    enum openacc_feature feature;
    enum role role;
} beginnings[acc_ev_last] = {
    [acc_ev_device_init_start] = {"acc_init", OPENACC_REGIONS, ROLE_WRAPPER},
    [acc_ev_device_shutdown_start] = {"acc_shutdown", OPENACC_REGIONS, ROLE_WRAPPER},
    [acc_ev_enter_data_start] = {"acc_data_enter", OPENACC_REGIONS, ROLE_WRAPPER},
    [acc_ev_exit_data_start] = {"acc_data_exit", OPENACC_REGIONS, ROLE_WRAPPER},
    [acc_ev_update_start] = {"acc_update", OPENACC_REGIONS, ROLE_WRAPPER},
    [acc_ev_compute_construct_start] = {"acc_compute", OPENACC_REGIONS, ROLE_CODE},
    [acc_ev_enqueue_launch_start] = {"acc_launch_kernel", OPENACC_ENQUEUE, ROLE_WRAPPER},
    [acc_ev_enqueue_upload_start] = {"acc_upload", OPENACC_ENQUEUE, ROLE_WRAPPER},
    [acc_ev_enqueue_download_start] = {"acc_download", OPENACC_ENQUEUE, ROLE_WRAPPER},
    [acc_ev_wait_start] = {"acc_wait", OPENACC_WAIT, ROLE_WRAPPER},
};

static _Thread_local struct range_stack ranges;

static void on_beginning(acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
    (void)event, (void)api;
    struct region region = {beginnings[profile->event_type].name, .file = "OpenACC", .paradigm = PARADIGM_OPENACC,
                            .role = beginnings[profile->event_type].role};
    char name[256];
    if (profile->src_file) {
        snprintf(name, sizeof name, "%s@%s:%d", region.name, base_name(profile->src_file), profile->line_no);
        region.name = name;
    }
    push_range(&ranges, &region);
}

static void on_end(acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
    (void)profile, (void)event, (void)api;
    pop_range(&ranges);
}

/* A runtime calls this in the library that ACC_PROFLIB names. */
EXPORTED void acc_register_library(acc_prof_reg subscribe, acc_prof_reg unsubscribe, acc_prof_lookup_func look_up)
{
    (void)unsubscribe, (void)look_up;
    for (acc_event_t event = acc_ev_none; event < acc_ev_last; event++) {
        if (process.settings.openacc_features & beginnings[event].feature) {
            subscribe(event, on_beginning, acc_reg);
            subscribe(event + 1, on_end, acc_reg);
        }
    }
}
