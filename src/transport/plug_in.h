/* What a transport plug-in exports, under the name in TRANSPORT_PLUG_IN_SYMBOL. There is one for each MPI library. */
#pragma once

#include "transport/transport.h"

#define TRANSPORT_PLUG_IN_SYMBOL "partitur_transport_plug_in"

struct transport_plug_in {
    bool is_open_mpi;
    /* Joins the job that started this process. Only the calling thread may use the transport. */
    struct transport (*start)(void);
    void (*stop)(void);
};
