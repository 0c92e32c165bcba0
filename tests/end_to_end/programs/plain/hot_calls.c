/* Runs the scenarios that its arguments name, in that order. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

enum { MANY = 3000000, HOLD_MICROSECONDS = 300000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t is_held;
static long count;

KEPT static void *lock_often(void *unused)
{
    for (int i = 0; i < MANY; i++) {
        pthread_mutex_lock(&mutex);
        count++;
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

KEPT static void write_often(void)
{
    FILE *file = fopen("/dev/null", "w");
    for (long i = 0; i < MANY; i++)
        count += (long)fwrite(&i, sizeof i, 1, file);
    fputs("end", file);
    fclose(file);
}

KEPT static void *hold(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&condition);
    sem_post(&is_held);
    usleep(HOLD_MICROSECONDS);
    pthread_mutex_unlock(&mutex);
    return unused;
}

KEPT static void wait_for_mutex(void)
{
    pthread_t holder;
    sem_init(&is_held, 0, 0);
    pthread_create(&holder, NULL, hold, NULL);
    sem_wait(&is_held);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(holder, NULL);
}

KEPT static void wait_for_condition(void)
{
    pthread_t holder;
    pthread_mutex_lock(&mutex);
    pthread_create(&holder, NULL, hold, NULL);
    pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(holder, NULL);
}

KEPT static void compete(void)
{
    pthread_t rival;
    pthread_create(&rival, NULL, lock_often, NULL);
    lock_often(NULL);
    pthread_join(rival, NULL);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "lock") == 0)
            lock_often(NULL);
        if (strcmp(argv[i], "write") == 0)
            write_often();
        if (strcmp(argv[i], "wait") == 0)
            wait_for_mutex();
        if (strcmp(argv[i], "condition") == 0)
            wait_for_condition();
        if (strcmp(argv[i], "compete") == 0)
            compete();
    }
    printf("%ld\n", count);
    return 0;
}
