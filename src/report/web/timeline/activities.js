// The kinds of time, in the order of src/report/page/timeline/chart.h, which is also the order in which they are stacked.

export const ACTIVITIES = [
    { title: "Computation", colour: "computation" },
    { title: "Device calls", colour: "device" },
    { title: "File I/O", colour: "io" },
    { title: "Measurement", colour: "other" },
    { title: "Threading", colour: "threads" },
    { title: "MPI", colour: "mpi" },
    { title: "Waiting", colour: "wait" },
];

export const ACTIVITY_COUNT = ACTIVITIES.length;
export const COMPUTATION = 0;
export const MPI = 5;
export const WAITING = 6;
