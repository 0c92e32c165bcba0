/* Two threads take four mutexes in turn, as often as the argument says. */
#include <pthread.h>
#include <stdlib.h>

enum { MUTEX_COUNT = 4 };

static pthread_mutex_t mutexes[MUTEX_COUNT];
static int rounds;

static void *take_turns(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        pthread_mutex_lock(&mutexes[i % MUTEX_COUNT]);
        pthread_mutex_unlock(&mutexes[i % MUTEX_COUNT]);
    }
    return unused;
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? atoi(argv[1]) : 0;
    for (int i = 0; i < MUTEX_COUNT; i++)
        pthread_mutex_init(&mutexes[i], NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, take_turns, NULL);
    take_turns(NULL);
    pthread_join(thread, NULL);
}
