#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"

/* What the program inherits, had we not been in between. */
struct inheritance {
    sigset_t blocked;
    struct sigaction on_child;
};

/* Batch systems warn a job with any signal that its owner chooses, so we take them all, except
 * those with which the terminal stops the program and us together. */
static void take_signals(sigset_t *taken, struct inheritance *inheritance)
{
    static const int stopping[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    sigfillset(taken);
    for (size_t i = 0; i < ST_COUNT(stopping); i++)
        sigdelset(taken, stopping[i]);
    sigprocmask(SIG_BLOCK, taken, &inheritance->blocked);
    /* While SIGCHLD is ignored there is no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance->on_child);
}

static _Noreturn void become(char **argv, const struct inheritance *inheritance, pid_t parent,
                             int failure_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
    if (getppid() != parent)
        raise(SIGKILL);
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
    execvp(argv[0], argv);
    int code = errno;
    _exit(write(failure_pipe, &code, sizeof code) < 0 ? 126 : 127);
}

static bool should_pass_on(const siginfo_t *signal, pid_t child)
{
    int number = signal->si_signo;
    if (signal->si_code == SI_KERNEL) /* the terminal has sent these to the program too */
        return number != SIGINT && number != SIGQUIT && number != SIGWINCH;
    return number != SIGCHLD && signal->si_pid != child;
}

static int wait_for(pid_t child, const sigset_t *taken, bool (*tend)(void *), void *argument)
{
    static const struct timespec tenth = {.tv_nsec = 100000000};
    int status = -1;
    for (bool tends = true; waitpid(child, &status, WNOHANG) == 0;) {
        tends = tends && tend(argument);
        siginfo_t signal;
        if (sigtimedwait(taken, &signal, tends ? &tenth : NULL) > 0 &&
            should_pass_on(&signal, child))
            kill(child, signal.si_signo);
    }
    return status;
}

int st_child_run(char **argv, bool (*tend)(void *), void *argument)
{
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return -1;
    sigset_t taken;
    struct inheritance inheritance;
    take_signals(&taken, &inheritance);

    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become(argv, &inheritance, parent, failure_pipe[1]);
    int code = errno;
    close(failure_pipe[1]);
    bool started = child > 0 && read(failure_pipe[0], &code, sizeof code) == 0;
    close(failure_pipe[0]);
    int status = child > 0 ? wait_for(child, &taken, tend, argument) : -1;
    errno = code;
    return started ? status : -1;
}

int st_child_mirror(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* our core must not replace the program's */
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
