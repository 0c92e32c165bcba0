/* POSIX and stdio calls with known sizes. The exit status tells whether all results were right. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

static char buffer[1000];
static volatile size_t ten = 10; /* so that fortified builds must check at run time */

static int descriptors(void)
{
    struct iovec parts[] = {{buffer, 3}, {buffer, 4}};
    int file = open("posix.dat", O_RDWR | O_CREAT | O_TRUNC, 0600), copy = dup(file);
    return file == 3 && write(file, buffer, 100) == 100 && pwrite(copy, buffer, 20, 100) == 20 &&
           pwritev(file, parts, 2, 120) == 7 && lseek(file, 90, SEEK_SET) == 90 && read(file, buffer, ten) == 10 &&
           readv(file, parts, 2) == 7 && pread(file, buffer, 10 * ten, 100) == 27 && fsync(file) == 0 &&
           close(copy) == 0 && close(file) == 0 && read(file, buffer, ten) == -1 && errno == EBADF &&
           unlink("posix.dat") == 0;
}

static int streams(void)
{
    char word[8];
    FILE *file = fopen("stdio.dat", "w+");
    return !fopen("absent/file", "r") && errno == ENOENT && fprintf(file, "%s %.1f\n", "word", 1.5) == 9 &&
           fwrite(buffer, 4, 5, file) == 5 && fputc('x', file) == 'x' && fseek(file, 0, SEEK_SET) == 0 &&
           fscanf(file, "%7s", word) == 1 && fgets(buffer, (int)ten, file) && fread(buffer, 1, 10 * ten, file) == 21 &&
           fclose(file) == 0;
}

static void on_signal(int number)
{
    if (write(STDOUT_FILENO, "signal\n", 7) != 7)
        _exit(number);
}

int main(void)
{
    if (!descriptors() || !streams())
        return 1;
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    return 0;
}
