/* Prints the time of an uncontended lock and unlock, and of creating and joining a thread. With an
 * argument, there are no threads. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

enum { LOCKS = 1000000, THREADS = 200 };

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void time_threads(void)
{
    /* Waking another core for some of the threads would cost more than any tool adds. */
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);

    double start = now_ns();
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, do_nothing, NULL);
        pthread_join(thread, NULL);
    }
    printf("ns_create_join %.1f\n", (now_ns() - start) / THREADS);
}

static void time_locks(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    double start = now_ns();
    for (int i = 0; i < LOCKS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    printf("ns_lock_unlock %.1f\n", (now_ns() - start) / LOCKS);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc == 1)
        time_threads();
    time_locks();
    return 0;
}
