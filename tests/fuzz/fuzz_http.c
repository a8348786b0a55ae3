/* A path of the API on the first line, and then a request's body. The job runs in this process. */
#include "app/server/routes.h"
#include "fuzz.h"

enum { MEMORY_BYTES = 64 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *newline = memchr(bytes, '\n', size);
    if (!newline)
        return 0;
    g_autoptr(Arena) arena = arena_new();
    json_auto_t *settings = json_pack("{s{sf si} sn}", "limits", "seconds", JOB_SECONDS,
                                      "memory_bytes", MEMORY_BYTES, "endpoints");
    /* With no channel, events and uploads go nowhere. wire.c lets no request reach a model. */
    Job job = {.arena = arena, .channel = -1, .settings = settings};
    const Route *route = route_find(fuzz_text(job.arena, bytes, newline - bytes));
    if (!route)
        return 0;
    json_t *reply =
        route_answer(route, &job, (const char *)newline + 1, bytes + size - newline - 1);
    if (job.sends_events)
        return 0;
    fuzz_check_outcome(reply, &job.refusal.error);
    fuzz_check_json(reply ?: refusal_to_json(&job.refusal));
    return 0;
}
