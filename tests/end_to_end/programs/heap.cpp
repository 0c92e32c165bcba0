/* Allocations with known sizes. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <pthread.h>

struct alignas(256) Aligned {
    char bytes[512];
};

extern "C" {
void *volatile kept;
void (*volatile release)(void *) = free;

void leak()
{
    kept = malloc(100);
    kept = calloc(3, 10);
}

void peak()
{
    void *large = kept = malloc(1000000);
    large = kept = realloc(large, 2000000);
    volatile size_t too_much = SIZE_MAX / 4;
    if (realloc(large, too_much))
        abort();
    release(large);
}

void objects()
{
    delete static_cast<double *>(kept = new double);
    delete[] static_cast<char *>(kept = new char[50]);
    delete static_cast<Aligned *>(kept = new Aligned);
    try {
        volatile size_t too_much = SIZE_MAX / 4;
        kept = new char[too_much];
    } catch (const std::bad_alloc &) {
        kept = new (std::nothrow) char[7];
    }
}

void *consume(void *block)
{
    free(block);
    return nullptr;
}

void hand_over()
{
    void *block;
    pthread_t thread;
    if (posix_memalign(&block, 64, 640) == 0 && pthread_create(&thread, nullptr, consume, block) == 0)
        pthread_join(thread, nullptr);
}

/* The C library replaces the block. */
void read_line()
{
    static char text[] = "a line that is longer than the block\n";
    size_t room = 4;
    char *line = static_cast<char *>(malloc(room));
    FILE *stream = fmemopen(text, sizeof text, "r");
    if (getline(&line, &room, stream) > 0)
        free(line);
    fclose(stream);
}
}

int main()
{
    leak();
    peak();
    objects();
    hand_over();
    read_line();
    return release != free;
}
