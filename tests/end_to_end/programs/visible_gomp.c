/* Stands in for libgomp under ThreadSanitizer, which cannot see how the real one synchronises. */
#include <pthread.h>

struct member {
    void (*body)(void *);
    void *data;
    int number, size;
    pthread_t thread;
};

static _Thread_local const struct member *self;

static void *run(void *member)
{
    self = member;
    self->body(self->data);
    return NULL;
}

void GOMP_parallel(void (*body)(void *), void *data, int size)
{
    struct member members[8];
    for (int number = size - 1; number >= 0; number--) {
        members[number] = (struct member){body, data, number, size};
        if (number > 0)
            pthread_create(&members[number].thread, NULL, run, &members[number]);
        else
            run(&members[0]);
    }
    self = NULL;
    for (int number = 1; number < size; number++)
        pthread_join(members[number].thread, NULL);
}

int omp_get_thread_num(void)
{
    return self->number;
}

int omp_get_num_threads(void)
{
    return self->size;
}
