// The command's signals.
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file.h"
#include "bind/script/script.h"
#include "command/command.h"

enum { TICK_MICROSECONDS = 20000 };

static ScriptTimer timer;

// The signal is raised again, so that the shell or make sees what ended the process.
static void on_interrupt(int number) {
    output_remove_unfinished();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static struct iovec piece(const char *text) {
    return (struct iovec){(void *)text, strlen(text)};
}

static _Noreturn void exit_with_error(const Location *location, const char *message) {
    uint32_t line = location->line;
    const char *path = location->source ? source_origin(location->source, &line) : "tideasm";
    char digits[16] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + line % 10);
    while (line /= 10);
    struct iovec pieces[] = {piece(path), piece(":"), piece(first), piece(":1: error: "), piece(message), piece("\n")};
    output_remove_unfinished();
    (void)!writev(STDERR_FILENO, pieces, sizeof pieces / sizeof *pieces);
    _exit(1);
}

static void on_tick(int number) {
    (void)number;
    int cause = errno;
    Location location;
    const char *message = limits_tick(&timer, &location);
    if (message)
        exit_with_error(&location, message);
    errno = cause;
}

bool signals_start_timer(void) {
    struct timeval period = {.tv_usec = TICK_MICROSECONDS};
    return setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0;
}

void signals_install(lua_State *L) {
    // Passing a limit on file size then fails the write, which is cleaned up, instead of killing the process.
    (void)signal(SIGXFSZ, SIG_IGN);

    // One that the parent ignores, as nohup does, stays ignored.
    static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++) {
        struct sigaction before;
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    }

    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, SIGPROF);
    if (sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL) == 0 &&
        sigprocmask(SIG_UNBLOCK, &tick, NULL) == 0 && signals_start_timer())
        limits_use_timer(L, &timer);
}
