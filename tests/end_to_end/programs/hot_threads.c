/* Threads that are in the middle of hot functions, or jump out of them, when the budget drops those. */
#include <pthread.h>
#include <setjmp.h>

enum { THREADS = 4, ROUNDS = 100, CALLS = 10000 };

static _Thread_local jmp_buf landing;
static _Thread_local volatile int sink;

void rare(void)
{
    sink++;
}

void descend(int depth, int is_last)
{
    if (depth > 0) {
        descend(depth - 1, is_last);
    } else if (is_last) {
        rare();
        longjmp(landing, 1);
    }
}

void hot(int call)
{
    descend(call % 4, call == CALLS);
}

void *run_rounds(void *unused)
{
    for (volatile int round = 0; round < ROUNDS; round++)
        if (setjmp(landing) == 0)
            for (int call = 1; call <= CALLS; call++)
                hot(call);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run_rounds, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
