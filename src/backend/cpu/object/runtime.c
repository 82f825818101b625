/* What generated code calls in an object file, where there is no Rust. polylift compiles the
 * functions that an object needs, as written. They do what those in `src/runtime` do. */

typedef unsigned long word;

void *malloc(word), *calloc(word, word), free(void *), abort(void);
/* Under its own name this would become a call of `polylift_fill`. */
void *set_bytes(void *, int, word) __asm__("memset");
word strlen(const char *);
long write(int, const void *, word);
int madvise(void *, word, int), fegetenv(void *), fesetenv(const void *);
int omp_get_thread_num(void), omp_get_max_threads(void);
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);

/* These are a few instructions each: see `leaves.rs`. */
unsigned polylift_call(word unit, void *frame, word seat, word first, word end);
word polylift_swap(volatile word *, word expected, word new);
void polylift_cpuid(unsigned leaf, unsigned *registers);
unsigned polylift_enabled_state(void);

void polylift_stop(const char *message)
{
    write(2, message, strlen(message));
    abort();
}

/* `needs` has the bits of ECX in leaf 1, of EBX and ECX in leaf 7, of XCR0, and of ECX in the
 * first extended leaf, which every x86-64 has. */
void polylift_require(const unsigned *needs, const char *message, word *has_passed)
{
    unsigned most[4], first[4], extended[4], seventh[4] = { 0 };
    polylift_cpuid(0, most);
    polylift_cpuid(1, first);
    polylift_cpuid(0x80000001, extended);
    if (most[0] >= 7)
        polylift_cpuid(7, seventh);
    if (needs[0] & ~first[2] || needs[1] & ~seventh[1] || needs[2] & ~seventh[2]
        || needs[4] & ~extended[2] || (needs[3] && needs[3] & ~polylift_enabled_state()))
        polylift_stop(message);
    *has_passed = 1;
}

void polylift_fill(char *to, word bits, word count, word size)
{
    word alike = (bits & 255) * 0x0101010101010101 >> (64 - 8 * size);
    if (bits == alike)
        set_bytes(to, bits, count * size);
    else
        for (word k = 0; k < count * size; k++)
            to[k] = bits >> 8 * (k & (size - 1));
}

typedef struct { char *memory; word start, capacity; } Block;

/* The memory of one call. `seats` has two cache lines for each thread's share of a loop, and then
 * a block for each thread and depth. It is allocated when it is first needed. */
typedef struct { word threads, depths, *seats; } Workspace;
enum { SHARE = 16 };

static int is_ready(Workspace *w)
{
    if (!w->seats)
        w->seats = calloc(w->threads, SHARE * sizeof(word) + w->depths * sizeof(Block));
    return w->seats != 0;
}

static Block *blocks(Workspace *w) { return (Block *)(w->seats + SHARE * w->threads); }

/* Fresh memory is slow to touch, so small blocks wait here for the next call. Each then starts with
 * its own description. */
enum { SPARES = 8, LARGEST_SPARE = 2 << 20 };
static volatile word polylift_spares[SPARES];

word polylift_obtain(Workspace *w, word seat, word depth, word bytes)
{
    if (bytes >> 56 || !is_ready(w))
        return 0;
    Block *block = blocks(w) + seat * w->depths + depth;
    if (!block->memory) {
        volatile word *slot = polylift_spares + (seat * w->depths + depth) % SPARES;
        word spare = *slot;
        if (spare && polylift_swap(slot, spare, 0) == spare)
            *block = *(Block *)spare;
    }
    if (!block->memory || bytes > block->capacity) {
        word alignment = bytes < 256 << 10 ? 64 : 2 << 20, stagger = depth * 17 * 64 % 4096;
        word size = (bytes + stagger + alignment - 1) & -alignment;
        free(block->memory);
        block->memory = malloc(sizeof(Block) + size + alignment);
        if (!block->memory)
            return 0;
        word start = ((word)block->memory + sizeof(Block) + alignment - 1) & -alignment;
        if (alignment > 64)
            madvise((void *)start, size, 14 /* MADV_HUGEPAGE */);
        block->start = start + stagger;
        block->capacity = size - stagger;
        *(Block *)block->memory = *block;
    }
    return block->start;
}

word polylift_reserve(Workspace *w, word seats, word depth, word bytes)
{
    for (word seat = 0; seat < seats && seat < w->threads; seat++)
        if (!polylift_obtain(w, seat, depth, bytes))
            return 0;
    return 1;
}

void polylift_release(Workspace *w)
{
    for (word k = 0; k < w->threads * w->depths; k++) {
        Block *block = blocks(w) + k;
        if (block->capacity > LARGEST_SPARE || polylift_swap(polylift_spares + k % SPARES, 0, (word)block->memory))
            free(block->memory);
    }
    free(w->seats);
}

typedef struct { word body, seats, trips, unit, fault, *shares, float_mode[8]; void *frame; } Job;

/* A share holds its first unit in its low half and its end in the other. A thread takes thirds
 * from the front of its own, and then from the back of the others. */
void polylift_work(Job *job)
{
    word seat = omp_get_thread_num(), own_mode[8];
    if (seat) {
        fegetenv(own_mode);
        fesetenv(job->float_mode);
    }
    for (word distance = 0; distance < job->seats; distance++) {
        volatile word *share = job->shares + SHARE * ((seat + distance) % job->seats);
        for (;;) {
            word old = *share, first = old & 0xffffffff, end = old >> 32, count = (end - first + 2) / 3;
            if (!count)
                break;
            if (polylift_swap(share, old, distance ? old - (count << 32) : old + count) != old)
                continue;
            first = (distance ? end - count : first) * job->unit;
            end = first + count * job->unit;
            word status = polylift_call(job->body, job->frame, seat, first, end < job->trips ? end : job->trips);
            if (status)
                job->fault = status;
        }
    }
    if (seat)
        fesetenv(own_mode);
}

unsigned polylift_launch(Workspace *w, word body, void *frame, long trips, double work)
{
    if (trips <= 0)
        return 0;
    word seats = trips > 1 && trips * work >= WORTH_THREADS ? omp_get_max_threads() : 1;
    seats = seats < w->threads ? seats : w->threads;
    if (seats < 2 || !is_ready(w))
        return polylift_call(body, frame, 0, 0, trips);
    word unit = WORK_FOR_A_CHUNK / work, least = (trips >> 30) + 1;
    unit = unit < trips / seats ? unit : trips / seats;
    unit = unit > least ? unit : least;
    word units = (trips + unit - 1) / unit;
    for (word seat = 0; seat < seats; seat++)
        w->seats[SHARE * seat] = (units * seat + seats - 1) / seats | (units * (seat + 1) + seats - 1) / seats << 32;
    Job job = { body, seats, trips, unit, 0, w->seats, .frame = frame };
    fegetenv(job.float_mode);
    GOMP_parallel(polylift_work, &job, seats, 0);
    return job.fault;
}

/* Calls the loops that `embed` has put into a host's function: see `guest.rs`. */
unsigned polylift_run(const word *header, word entry, word arguments, unsigned unmet)
{
    word events = header[4], few[32], *frame = few;
    if (unmet || (EVENTS + events > 32 && !(frame = calloc(EVENTS + events, sizeof(word)))))
        return DECLINED;
    Workspace w = { header[2] ? header[2] : 1, header[3] };
    frame[ARGUMENTS] = arguments;
    frame[IMPORTS] = (word)(header + 5 + events);
    frame[WORKSPACE] = (word)&w;
    unsigned fault = polylift_call(entry, frame, 0, 0, 0);
    unsigned status = !frame[fault ? CLOCK : RESULT] ? DECLINED : fault ? FAILED : DONE;
    if (w.seats)
        polylift_release(&w);
    if (frame != few)
        free(frame);
    return status;
}
