/* One server that ktoll runs: its start, readiness, health and end. */
#pragma once

#include "workload/service/cost.h"
#include "workload/workload.h"

/* So many times less work is done for PURPOSE_BESIDE_TURNS than in turns. */
enum { SERVICE_BESIDE_DIVISOR = 5 };

/* The caller sets the first two. Owns the other strings, which are NULL unless it was started. */
struct service {
    struct workload_fixture *fixture;
    const char *program; /* for messages: "the mariadb server" */
    char *handle;        /* of its processes, for link/jobs.h */
    char *log;
    double start_s,
        stop_s; /* the longest waits, on real hardware; 0 is long enough for a database */
};

/* The last two come with an error that says why. */
enum readiness {
    SERVICE_READY,
    SERVICE_NOT_YET,
    SERVICE_FAILED, /* in a way that no wait can cure */
};

/* The caller sets the first three. */
struct service_wait {
    const struct workload_fixture *fixture;
    const char *program;
    double started;
    double shown_after_s;
};

/* Starts `job` without waiting: under the variant of `visit`, or with NULL under none. */
bool service_start(struct service *service, struct workload_visit *visit, struct job *job,
                   struct error *err);
/* Asks `is_ready` until the answer is final, the server ends or time runs out. */
bool service_await(const struct service *service,
                   enum readiness (*is_ready)(void *context, struct error *err), void *context,
                   struct error *err);
/* Once a wait has grown long, and from time to time after that: tells the user `why_not`. */
void service_show_wait(struct service_wait *wait, const char *why_not);
/* Fails, with the end of its log, if its first process has ended. */
bool service_require_running(const struct service *service, struct error *err);
/* For PURPOSE_IN_TURNS: the client's clock starts at this text in its output, or with NULL at once.
 */
void service_share_turns(const struct service *service, const char *starts_at, struct job *client);
/* Fills in the server's part, as spent so far. */
bool service_read_cost(const struct service *service, struct service_cost *out, struct error *err);
/* Adds whether the server still runs, and the end of its log; always false. */
bool service_explain(const struct service *service, struct error *err);
/* Sends `signal`, and waits for the end. One that was never started is fine. */
bool service_stop(struct service *service, int signal, struct error *err);

/* Whether a TCP socket listens there, or a UDP socket is bound. */
bool service_listens(struct link *link, uint16_t port);
/* A TCP port that nothing uses now. */
bool service_free_port(struct link *link, uint16_t *out, struct error *err);
/* A deadline for something that takes at most `seconds` on real hardware. */
double service_patience(const struct workload_fixture *fixture, double seconds);
