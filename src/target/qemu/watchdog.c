#include "target/qemu/watchdog.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/interrupt.h"

enum { LOOKS_IN_PATIENCE = 60, LOOKS_BETWEEN_BYTES = 15 };

struct watchdog {
    int pulse, channel;
    double look_s;
    pthread_t thread;

    pthread_mutex_t lock; /* of what follows */
    double counted_to;
    double silent_s; /* of running, since the last answer or the unanswered byte */
    bool paused, asked, gave_up;
};

/* With the lock held. A long gap means that ktoll was itself stopped, perhaps with the guest. */
static void count_silence(struct watchdog *watchdog)
{
    const double now = clock_now();

    if (!watchdog->paused)
        watchdog->silent_s += fmin(now - watchdog->counted_to, 2 * watchdog->look_s);
    watchdog->counted_to = now;
}

static void look(struct watchdog *watchdog, bool answered)
{
    pthread_mutex_lock(&watchdog->lock);
    count_silence(watchdog);
    const double looks = watchdog->silent_s / watchdog->look_s;
    if (answered) {
        watchdog->asked = false;
        watchdog->silent_s = 0;
    } else if (!watchdog->asked && looks > LOOKS_BETWEEN_BYTES) {
        watchdog->asked = true;
        watchdog->silent_s = 0;
        send(watchdog->pulse, "", 1, MSG_NOSIGNAL);
    } else if (looks > LOOKS_IN_PATIENCE) {
        watchdog->gave_up = true;
        shutdown(watchdog->channel, SHUT_RDWR);
    }
    pthread_mutex_unlock(&watchdog->lock);
}

/* Until the socket closes, at either end. */
static void *watch(void *context)
{
    struct watchdog *watchdog = context;

    interrupt_shield(true);
    for (;;) {
        struct pollfd answer = {.fd = watchdog->pulse, .events = POLLIN};
        const bool answered = clock_poll(&answer, 1, clock_now() + watchdog->look_s) == WAIT_READY;
        char byte;

        if (answered && recv(watchdog->pulse, &byte, 1, 0) <= 0)
            return NULL;
        look(watchdog, answered);
    }
}

bool watchdog_start(int pulse, int channel, double patience_s, struct watchdog **out,
                    struct error *err)
{
    struct watchdog *watchdog = mem_new(1, sizeof *watchdog);

    *watchdog = (struct watchdog){.pulse = pulse,
                                  .channel = channel,
                                  .look_s = patience_s / LOOKS_IN_PATIENCE,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .counted_to = clock_now()};
    errno = pthread_create(&watchdog->thread, NULL, watch, watchdog);
    if (errno) {
        error_record_errno(err, ERROR_FAILED, "cannot start a thread");
        free(watchdog);
        return false;
    }
    *out = watchdog;
    return true;
}

void watchdog_set_paused(struct watchdog *watchdog, bool paused)
{
    pthread_mutex_lock(&watchdog->lock);
    count_silence(watchdog);
    watchdog->paused = paused;
    pthread_mutex_unlock(&watchdog->lock);
}

void watchdog_reassure(struct watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    watchdog->silent_s = 0;
    pthread_mutex_unlock(&watchdog->lock);
}

bool watchdog_gave_up(struct watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    const bool gave_up = watchdog->gave_up;
    pthread_mutex_unlock(&watchdog->lock);
    return gave_up;
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog)
        return;
    shutdown(watchdog->pulse, SHUT_RDWR);
    pthread_join(watchdog->thread, NULL);
    pthread_mutex_destroy(&watchdog->lock);
    free(watchdog);
}
