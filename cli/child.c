/* The command blocks its signals, and takes them one by one until the program has ended. */
#include "cli/child.h"

#include "cli/support/output.h"
#include "format/support/error.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the command inherited, and the program must inherit in turn. */
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
    pid_t command;
} inheritance;

static _Noreturn void become_program(char *const *argv, const inheritance *given) {
    /* The one signal that cannot be passed on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != given->command)
        _exit(EXIT_FAILURE);
    sigaction(SIGCHLD, &given->on_child, NULL);
    sigprocmask(SIG_SETMASK, &given->mask, NULL);
    execvp(argv[0], argv);
    int cause = errno;
    error_record("cannot run %s: %s", argv[0], strerror(cause));
    output_failure();
    _exit(cause == ENOENT ? 127 : 126);
}

/* A terminal signals its whole group of processes, so the program has had that one already. Only a
 * hang-up may go to the leader of the session alone. */
static bool is_news_to(pid_t program, const siginfo_t *came) {
    if (came->si_signo == SIGHUP && came->si_code > 0)
        return getsid(0) == getpid();
    bool is_from_process = came->si_code <= 0;
    return is_from_process && came->si_signo != SIGCHLD && came->si_pid != program;
}

fftgen_status child_run(char *const *argv, int *ending) {
    /* These three stop the command along with the program, so that a shell sees the job stop. */
    sigset_t taken;
    sigfillset(&taken);
    sigdelset(&taken, SIGTSTP);
    sigdelset(&taken, SIGTTIN);
    sigdelset(&taken, SIGTTOU);
    inheritance given = {.command = getpid()};
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &given.on_child);
    sigprocmask(SIG_BLOCK, &taken, &given.mask);
    pid_t program = fork();
    if (program < 0)
        return error_set(FFTGEN_IO_ERROR, "cannot start %s: %s", argv[0], strerror(errno));
    if (program == 0)
        become_program(argv, &given);
    /* The program alone now holds its input and output, so a pipe sees it close them. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    while (waitpid(program, ending, WNOHANG) == 0) {
        siginfo_t came;
        if (sigwaitinfo(&taken, &came) > 0 && is_news_to(program, &came))
            kill(program, came.si_signo);
    }
    return FFTGEN_OK;
}

void child_imitate(int ending) {
    if (WIFEXITED(ending))
        exit(WEXITSTATUS(ending));
    /* A core of this process would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(ending));
    signal(WTERMSIG(ending), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(ending));
    exit(128 + WTERMSIG(ending));
}
