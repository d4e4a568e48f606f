/* Every CPU is sampled, and the threads are picked out afterwards: the period of an inherited event
 * cannot be changed, and a fixed period falls into step with the tick. */
#include "agent/count/sampler.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "protocol/count.h"

enum {
    LEAST_PERIOD_NS = 150000, /* and up to twice that */
    STRETCH_US = 10000,       /* with one period */
    RING_PAGES = 32,
    MOST_THREAD_IDS = 1 << 22,
};

struct ring {
    int fd;
    struct perf_event_mmap_page *page;
    double since; /* its period was set */
};

struct point {
    uint64_t address;
    uint32_t thread;
    uint32_t nanoseconds;
};

struct birth {
    uint32_t parent, child;
};

struct sampler {
    VEC(struct ring) rings;
    VEC(struct point) points;
    VEC(struct birth) births;
    uint64_t period_ns, lost;
    int refusal;
    pthread_t thread;
    atomic_bool is_over;
};

/* The start of each record that is asked for. */
struct record {
    struct perf_event_header header;
    union {
        struct {
            uint64_t address;
            uint32_t process, thread;
        } sample;
        struct {
            uint32_t process, parent_process, thread, parent_thread;
        } fork;
    };
};

static size_t ring_bytes(void)
{
    return (RING_PAGES + 1) * (size_t)sysconf(_SC_PAGESIZE);
}

static struct record record_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    const char *data = (const char *)page + page->data_offset;
    struct record record;

    for (size_t i = 0; i < sizeof record; i++)
        ((char *)&record)[i] = data[(position + i) % page->data_size];
    return record;
}

/* A new period throws away the rest of the old one, so the samples share the whole stretch. */
static void drain(struct sampler *sampler, struct ring *ring, uint64_t next_period_ns)
{
    ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &next_period_ns);
    const double now = clock_now(), stretch_ns = (now - ring->since) * 1e9;
    const uint64_t periods = (uint64_t)stretch_ns / sampler->period_ns;
    const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);

    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        const struct record record = record_at(ring->page, tail);
        const uint32_t type = record.header.type;

        if (type == PERF_RECORD_SAMPLE && record.sample.thread)
            *VEC_ADD(&sampler->points) = (struct point){
                record.sample.address >> 63 ? record.sample.address : 0, record.sample.thread,
                (uint32_t)(stretch_ns / (double)(periods ? periods : 1))};
        else if (type == PERF_RECORD_FORK)
            *VEC_ADD(&sampler->births) =
                (struct birth){record.fork.parent_thread, record.fork.thread};
        sampler->lost += type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE;
        tail += record.header.size;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
    ring->since = now;
}

static void *sample(void *context)
{
    struct sampler *sampler = context;
    struct random random = random_stream((uint64_t)getpid(), 0);

    for (bool is_last = false; !is_last;) {
        const uint64_t next_ns = LEAST_PERIOD_NS + random_next(&random) % LEAST_PERIOD_NS;

        usleep(STRETCH_US);
        is_last = sampler->is_over;
        for (size_t i = 0; i < sampler->rings.count; i++)
            drain(sampler, &sampler->rings.items[i], next_ns);
        sampler->period_ns = next_ns;
    }
    return NULL;
}

/* Gives an errno value, or 0. A CPU that is offline is no failure. */
static int add_ring(struct sampler *sampler, long cpu)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = sampler->period_ns,
                                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
                                   .exclude_idle = true,
                                   .task = true};
    const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return errno == ENODEV ? 0 : errno;
    const double since = clock_now();
    void *page = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) {
        const int cause = errno;

        close(fd);
        return cause;
    }
    *VEC_ADD(&sampler->rings) = (struct ring){fd, page, since};
    return 0;
}

struct sampler *sampler_start(void)
{
    struct sampler *sampler = mem_new(1, sizeof *sampler);
    const long cpus = sysconf(_SC_NPROCESSORS_CONF);

    sampler->period_ns = LEAST_PERIOD_NS;
    for (long cpu = 0; !sampler->refusal && cpu < cpus; cpu++)
        sampler->refusal = add_ring(sampler, cpu);
    if (!sampler->refusal)
        sampler->refusal = pthread_create(&sampler->thread, NULL, sample, sampler);
    return sampler;
}

/* New: for each thread id, whether it is one of `threads` or descends from one. */
static bool *find_family(const struct sampler *sampler, const struct threads *threads)
{
    bool *is_ours = mem_new(MOST_THREAD_IDS, sizeof *is_ours);

    for (size_t i = 0; i < threads->count; i++)
        is_ours[threads->items[i] % MOST_THREAD_IDS] = true;
    /* Each CPU has its own ring, so a birth may come before its parent's. */
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < sampler->births.count; i++) {
            const struct birth *birth = &sampler->births.items[i];
            bool *child = &is_ours[birth->child % MOST_THREAD_IDS];

            if (!*child && is_ours[birth->parent % MOST_THREAD_IDS])
                grew = *child = true;
        }
    }
    return is_ours;
}

static int by_address(const void *left, const void *right)
{
    const struct point *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static void write_points(struct sampler *sampler, const struct threads *threads, struct buf *report)
{
    SCOPED(mem_free) bool *is_ours = find_family(sampler, threads);
    const struct point *points = sampler->points.items;
    const size_t count = sampler->points.count;
    uint64_t sum = 0;

    if (count)
        qsort(sampler->points.items, count, sizeof *points, by_address);
    for (size_t i = 0; i < count; i++) {
        sum += is_ours[points[i].thread % MOST_THREAD_IDS] ? points[i].nanoseconds : 0;
        if (sum == 0 || (i + 1 < count && points[i + 1].address == points[i].address))
            continue;
        buf_printf(report, COUNT_SAMPLE_MARK "%" PRIx64 ": %" PRIu64 "\n", points[i].address, sum);
        sum = 0;
    }
}

void sampler_finish(struct sampler *sampler, const struct threads *threads, struct buf *report)
{
    sampler->is_over = true;
    if (sampler->refusal) {
        buf_printf(report, COUNT_LOST_NAME ": -%d\n", sampler->refusal);
    } else {
        pthread_join(sampler->thread, NULL);
        buf_printf(report, COUNT_LOST_NAME ": %" PRIu64 " 1 1\n", sampler->lost);
        write_points(sampler, threads, report);
    }
    for (size_t i = 0; i < sampler->rings.count; i++) {
        munmap(sampler->rings.items[i].page, ring_bytes());
        close(sampler->rings.items[i].fd);
    }
    free(sampler->rings.items);
    free(sampler->points.items);
    free(sampler->births.items);
    free(sampler);
}
