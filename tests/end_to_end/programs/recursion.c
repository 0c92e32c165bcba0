/* Usage: recursion DEPTH CALLS. Goes that deep once, and then makes that many calls. Prints its peak memory in KiB. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

void leaf(void)
{
    sink++;
}

void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    descend(atol(argv[1]));
    for (long i = atol(argv[2]); i > 0; i--)
        leaf();
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("%ld\n", atol(line + strlen("VmHWM:")));
    fclose(status);
    return 0;
}
