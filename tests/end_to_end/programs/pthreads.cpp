// Usage: pthreads SCENARIO
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <thread>
#include <unistd.h>
#include <vector>

static std::atomic<int> total;
static pthread_barrier_t barrier;

extern "C" {

void work()
{
    total++;
}

void synchronise()
{
    static std::mutex mutex;
    static std::shared_mutex shared;
    static std::condition_variable changed;
    static int arrived;
    {
        std::unique_lock<std::mutex> lock(mutex);
        if (++arrived == 3)
            changed.notify_all();
        changed.wait(lock, [] { return arrived == 3; });
    }
    pthread_barrier_wait(&barrier);
    shared.lock();
    shared.unlock();
    shared.lock_shared();
    shared.unlock_shared();
}

void *brief(void *)
{
    work();
    return nullptr;
}

void *quitter(void *)
{
    pthread_exit(nullptr);
}

void *sleeper(void *)
{
    work();
    for (;;)
        pause();
}

void *spinner(void *)
{
    for (;;)
        work();
}

void *parallel(void *)
{
#pragma omp parallel num_threads(2)
    work();
    return nullptr;
}

pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, nullptr, function, nullptr);
    return thread;
}
}

int main(int, char **argv)
{
    if (!std::strcmp(argv[1], "standard")) {
        pthread_barrier_init(&barrier, nullptr, 3);
        std::vector<std::thread> threads;
        for (int i = 0; i < 3; i++)
            threads.emplace_back(synchronise);
        for (std::thread &thread : threads)
            thread.join();
    } else if (!std::strcmp(argv[1], "endings")) {
        pthread_join(start(quitter), nullptr);
        pthread_t cancelled = start(sleeper);
        while (total < 1)
            usleep(100);
        pthread_cancel(cancelled);
        pthread_join(cancelled, nullptr);
        pthread_detach(start(spinner));
        while (total < 1000)
            continue;
    } else if (!std::strcmp(argv[1], "openmp")) {
        pthread_t first = start(parallel), second = start(parallel);
        pthread_join(first, nullptr);
        pthread_join(second, nullptr);
    } else {
        for (int i = std::atoi(argv[1]); i > 0; i--)
            pthread_join(start(brief), nullptr);
    }
    return 0;
}
