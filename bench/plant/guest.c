/* A fixed computation, and a cost that the kernel's command line chooses with bench.plant=:
 *   work   3% more steps
 *   sleep  five sleeps of 30 ms
 *   disk   fifty synchronous writes of 8 MiB to the file that is its argument */
#include <fcntl.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PARTS = 5, STEPS = 20000000 };

static void compute(long steps)
{
    static volatile uint64_t table[1 << 12];
    uint64_t state = 1;

    for (long i = 0; i < steps; i++) {
        state = state * 6364136223846793005U + 1;
        table[state >> 52] += state;
    }
}

int main(int argc, char **argv)
{
    static alignas(4096) char block[8 << 20];
    char line[4096] = "";
    const int source = open("/proc/cmdline", O_RDONLY);

    if (argc != 2 || read(source, line, sizeof line - 1) <= 0 || !strstr(line, "bench.plant="))
        return fputs("usage: guest FILE, in a kernel booted with bench.plant=\n", stderr), 2;
    const int file = strstr(line, "bench.plant=disk")
                         ? open(argv[1], O_WRONLY | O_CREAT | O_DIRECT | O_DSYNC, 0600)
                         : -1;
    for (int part = 0; part < PARTS; part++) {
        compute(strstr(line, "bench.plant=work") ? STEPS / 100 * 103 : STEPS);
        if (strstr(line, "bench.plant=sleep"))
            usleep(30000);
        for (int i = 0; i < 10 && strstr(line, "bench.plant=disk"); i++) {
            if (pwrite(file, block, sizeof block, 0) != (ssize_t)sizeof block)
                return perror(argv[1]), 1;
        }
    }
    return 0;
}
