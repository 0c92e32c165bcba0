/* Threads that meet in every shared part of the runtime: first visits, filters, locks, teams, flushes, and the end. */
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_long calls;

void filtered(void)
{
    calls++;
}

void descend(int depth)
{
    filtered();
    if (depth > 0)
        descend(depth - 1);
}

void *brief(void *unused)
{
    descend(2);
    return unused;
}

void *busy(void *unused)
{
    for (int round = 0; round < 100; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief, NULL);
#pragma omp parallel num_threads(2 + round % 2)
        descend(round);
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
        pthread_join(thread, NULL);
    }
    return unused;
}

void *endless(void *unused)
{
    while (calls >= 0) {
        descend(1);
        sched_yield();
    }
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, i ? busy : endless, NULL);
    pthread_detach(threads[0]);
    for (int i = 1; i < 4; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
