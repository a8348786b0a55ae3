/* A job's process, from the server's first note to its exit. */
#include "app/server/channel.h"
#include "app/server/routes.h"
#include "app/server/server.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static json_t *answer(Job *job, Note settings_note, Note request) {
    job->settings = json_from_memory_file(settings_note.file);
    g_autoptr(GBytes) body = descriptor_map(request.file);
    if (!job->settings || !body) {
        refuse(&job->refusal, REFUSAL_SYSTEM, "cannot map the request into memory");
        return NULL;
    }
    return route_answer(&ROUTES[request.number], job, g_bytes_get_data(body, NULL),
                        g_bytes_get_size(body));
}

void server_do_job(void) {
    Note settings, request;
    if (!channel_receive(STDIN_FILENO, &settings) || !channel_receive(STDIN_FILENO, &request))
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The server may have died before that, and its notes can be read all the same. */
    if (poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP}, 1, 0) > 0)
        _exit(1);
    /* A core file could hold a key. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    Job job = {.arena = arena_new(), .channel = STDIN_FILENO};
    json_t *reply = answer(&job, settings, request);
    if (!job.sends_events)
        job_reply(&job, reply);
    /* The response ends only when the process does, so it spends no time on tidying up. */
    _exit(0);
}
