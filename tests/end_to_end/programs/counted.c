/* Advances counters by known amounts: a variable for a plug-in or PAPI, and page faults. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include <scorep/SCOREP_User.h>

enum { PAGE = 4096 };

extern _Thread_local long long own_steps;
extern long long all_steps;

static void step(int count)
{
    own_steps += count;
    __atomic_fetch_add(&all_steps, count, __ATOMIC_RELAXED);
}

static void touch(volatile char *pages, int count)
{
    for (int page = 0; page < count; page++)
        pages[page * PAGE] = 1;
}

static void *work(void *unused)
{
    char *pages = mmap(NULL, 100 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 100 * PAGE, MADV_NOHUGEPAGE);
    touch(pages, 40);
    for (int page = 40; page < 100; page += 20)
        touch(pages + page * PAGE, 20);
    own_steps += 1000;
    step(7);
    step(3);
    return unused;
}

static void with_parameter(int value)
{
    own_steps += 1;
    SCOREP_USER_PARAMETER_INT64("value", value)
    own_steps += value;
}

static void teams(void)
{
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2)
        {
            step(10);
#pragma omp task
            {
                own_steps += 100;
#pragma omp task
                own_steps += 1000;
#pragma omp taskwait
                own_steps += 100;
            }
        }
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "teams") == 0) {
        teams();
        return 0;
    }
    pthread_t thread;
    work(NULL);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    with_parameter(10);
    with_parameter(20);
    return 0;
}
