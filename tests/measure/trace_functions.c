// Preloaded into an x86-64 program, this records which of its functions run. valgrind would hide the sandbox's.
//
// $FUNCTION_MAP is a file with a byte for each address of the program: 1 where a function starts. Each of those
// gets a breakpoint, which the first visit removes, changing the 1 to a 2. SIGUSR1 starts the record afresh.

#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STARTS = 1, HAS_RUN = 2, BREAKPOINT = 0xcc, PAGE = 4096 };

static unsigned char *program, *original, *map;
static size_t size;

static int find_program(struct dl_phdr_info *first, size_t info_size, void *unused) {
    program = (unsigned char *)first->dlpi_addr;
    return 1;
}

static void on_breakpoint(int signal, siginfo_t *info, void *context) {
    size_t at = --((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - (size_t)program;
    program[at] = original[at];
    map[at] = HAS_RUN;
}

static void start_afresh(int signal) {
    for (size_t at = 0; at < size; at++) {
        if (map[at] == HAS_RUN) {
            map[at] = STARTS;
            program[at] = BREAKPOINT;
        }
    }
}

__attribute__((constructor)) static void set_breakpoints(void) {
    unsetenv("LD_PRELOAD");
    dl_iterate_phdr(find_program, NULL);
    int file = open(getenv("FUNCTION_MAP"), O_RDWR);
    size = lseek(file, 0, SEEK_END);
    map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    original = malloc(size);
    for (size_t at = 0; at < size; at++) {
        if (map[at] == STARTS) {
            mprotect(program + at - at % PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
            original[at] = program[at];
            program[at] = BREAKPOINT;
        }
    }
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGUSR1, start_afresh);
}
