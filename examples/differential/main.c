/* Makes the calls of the function whose number is the argument. native.rs fills in the cases. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int calls;

/* Reads bytes into memory that ends where they do or, in every third call, starts there. */
static void *get(size_t bytes) {
    size_t page = getpagesize(), room = (bytes + page - 1) / page * page;
    char *start = (char *)mmap(0, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
    mprotect(start, room, PROT_READ | PROT_WRITE);
    if (calls % 3 != 2) start += room - bytes;
    if (fread(start, 1, bytes, stdin) != bytes) abort();
    return start;
}

static void put(const void *start, size_t bytes) { fwrite(start, 1, bytes, stdout); }

int main(int count, char **arguments) {
    alarm(60);
    switch (atoi(arguments[1])) {
        /* cases */
    }
}
