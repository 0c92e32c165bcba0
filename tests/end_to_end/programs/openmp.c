/* One OpenMP feature for each argument. Exits with 0 if it has computed the right result. */
#include <omp.h>
#include <string.h>
#include <unistd.h>

static int total;

void work(int amount)
{
    __atomic_add_fetch(&total, amount, __ATOMIC_RELAXED);
}

int barriers(void)
{
#pragma omp parallel num_threads(3)
    {
        work(1);
#pragma omp barrier
        work(1);
#pragma omp for
        for (int i = 0; i < 6; i++)
            work(1);
        if (omp_get_thread_num() == 1)
            usleep(50000);
    }
    usleep(200000);
    return 12;
}

int worksharing(void)
{
#pragma omp parallel num_threads(2)
    {
        int copied = 0;
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 6; i++)
            work(1);
#pragma omp for schedule(guided) ordered nowait
        for (int i = 0; i < 4; i++) {
#pragma omp ordered
            work(1);
        }
#pragma omp single copyprivate(copied)
        copied = 5;
#pragma omp sections
        {
            work(copied);
#pragma omp section
            work(copied);
        }
    }
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 4; i++)
        work(1);
    return 24;
}

int exclusion(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nested;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(3)
    for (int i = 0; i < 20; i++) {
#pragma omp critical
        work(1);
#pragma omp critical(named)
        work(1);
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nested);
        omp_set_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nested);
    return 120;
}

int fibonacci(int n)
{
    if (n < 2)
        return n;
    int a, b;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single nowait
    work(fibonacci(12));
    return 144;
}

int task_data(void)
{
    int value = 1, sum = 0;
#ifdef __clang__
    int copied[100];
#else
    int copied[100 + total]; /* so that the task needs a function to copy its data */
#endif
    struct {
        _Alignas(64) int value;
    } aligned = {7};
    memset(copied, 0, sizeof copied);
    copied[99] = 3;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(inout : value)
        value *= 2;
#pragma omp task depend(inout : value) firstprivate(copied, aligned)
        value += copied[99] + aligned.value;
#pragma omp task depend(in : value) if (0)
        work(value);
#pragma omp taskloop grainsize(10) reduction(+ : sum)
        for (int i = 0; i < 100; i++)
            sum += i;
        omp_event_handle_t event;
#pragma omp task detach(event)
        omp_fulfill_event(event);
#pragma omp taskwait
    }
    work(sum);
    return 12 + 4950;
}

int nesting(void)
{
    omp_set_max_active_levels(2);
    for (int i = 0; i < 30; i++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(1 + i % 3)
        work(1);
    }
    return 120;
}

int cancellation(void)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for
        }
        work(1);
    }
#pragma omp parallel num_threads(3)
    {
#pragma omp cancel parallel
        work(100);
    }
    work(1);
    return 4;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } features[] = {
        {"barriers", barriers},   {"worksharing", worksharing}, {"exclusion", exclusion},      {"tasks", tasks},
        {"task_data", task_data}, {"nesting", nesting},         {"cancellation", cancellation}};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (argc == 2 && strcmp(argv[1], features[i].name) == 0) {
            int expected = features[i].run();
            return total != expected;
        }
    return 2;
}
