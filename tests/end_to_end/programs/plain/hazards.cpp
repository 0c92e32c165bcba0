// Keeps threads where a sample could do harm: in malloc, the loader, exception handling, signal handlers and
// coroutines.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <dlfcn.h>
#include <link.h>
#include <stdexcept>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#define KEEP extern "C" __attribute__((noinline))

static double seconds = 0.1;

template <class Work> static void repeat(Work work)
{
    for (timespec used{}; used.tv_sec + 1e-9 * used.tv_nsec < seconds; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used))
        for (int i = 0; i < 20; i++)
            work(i);
}

KEEP void allocates()
{
    repeat([](int i) {
        for (int size = 2000; size < 200000; size *= 2) {
            void *volatile block = malloc(size + i);
            free(block);
        }
    });
}

// The two libraries take turns at the same address.
KEEP void loads()
{
    repeat([](int i) {
        void *library = dlopen(i % 2 ? "./first.so" : "./second.so", RTLD_NOW);
        reinterpret_cast<void (*)()>(dlsym(library, "enter"))();
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
        dlclose(library);
    });
}

KEEP void fails(int depth)
{
    std::vector<int> cleaned(depth + 1);
    if (depth == 0)
        throw std::runtime_error("expected");
    fails(depth - 1);
}

KEEP void throws()
{
    repeat([](int i) {
        try {
            fails(i);
        } catch (const std::exception &) {
        }
    });
}

KEEP void spins(int)
{
    for (volatile int i = 0; i < 20000; i = i + 1) {
    }
}

KEEP void handles()
{
    signal(SIGUSR1, spins);
    repeat([](int) { raise(SIGUSR1); });
}

KEEP void switches()
{
    static ucontext_t outside, inside;
    std::vector<char> stack(16384);
    getcontext(&inside);
    inside.uc_stack = {stack.data(), 0, stack.size()};
    makecontext(
        &inside,
        [] {
            for (;; swapcontext(&inside, &outside))
                spins(0);
        },
        0);
    repeat([](int) { swapcontext(&outside, &inside); });
}

int main(int argc, char **argv)
{
    seconds = argc > 1 ? atof(argv[1]) : seconds;
    std::vector<std::thread> threads;
    for (auto work : {allocates, loads, throws, handles, switches})
        threads.emplace_back(work);
    // The C library tells all threads with the signal that the samples use too.
    int failures = setgid(getgid()) != 0;
    for (auto &thread : threads)
        thread.join();
    failures += system("exit 0") != 0;
    printf("%d failures\n", failures);
    pthread_exit(nullptr);
}
