#include "agent/guardian.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/job/tree.h"
#include "agent/journal.h"
#include "agent/serve.h"
#include "base/interrupt.h"

static int await_agent(pid_t agent, const sigset_t *awaited)
{
    for (;;) {
        int status;

        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == agent)
                return WIFEXITED(status) ? WEXITSTATUS(status) : ERROR_FAILED;
        }
        const int signal_number = sigwaitinfo(awaited, NULL);
        if (signal_number > 0 && signal_number != SIGCHLD)
            kill(agent, SIGTERM);
    }
}

int guardian_run(bool sweep)
{
    const pid_t guardian = getpid();
    struct journal journal;
    struct error err;
    sigset_t awaited, former;

    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGHUP);
    sigprocmask(SIG_BLOCK, &awaited, &former);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    if (sweep)
        journal_sweep();
    journal_open(&journal);

    const pid_t agent = fork();
    if (agent == 0) {
        interrupt_install();
        prctl(PR_SET_PDEATHSIG, (unsigned long)SIGTERM);
        sigprocmask(SIG_SETMASK, &former, NULL);
        const int status = getppid() == guardian ? serve(&journal) : ERROR_FAILED;
        journal_close(&journal, &err);
        exit(status);
    }
    /* Under another name, so that `pkill -9 ktoll` leaves someone to clean up. */
    prctl(PR_SET_NAME, "toll-guardian");
    const int status = agent > 0 ? await_agent(agent, &awaited) : ERROR_FAILED;
    tree_end_descendants(NULL);
    if (!journal_close(&journal, &err)) {
        fprintf(stderr, "ktoll-agent: %s\n", err.message);
        return ERROR_FAILED;
    }
    return status;
}
