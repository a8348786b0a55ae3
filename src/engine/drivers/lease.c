#include "engine/drivers/lease.h"

/* Together they are the longest name that every engine takes. */
enum { NAME_LENGTH = 22, CHECKSUM_LENGTH = 8 };

/* So that what other runs left cannot use up the time of this one. */
static const double SWEEP_SECONDS = 10;

static const double PING_SECONDS = 5; /* a guess; a session that is silent for longer is dead */

const char *lease_random_name(Arena *arena) {
    /* GLib's global generator would repeat itself in forked workers. */
    g_autoptr(GRand) random = g_rand_new();
    return arena_printf(arena, "sqlattest_%06d%06d", g_rand_int_range(random, 100000, 1000000),
                        g_rand_int_range(random, 0, 1000000));
}

static const char *with_checksum(Arena *arena, const char *name) {
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, NAME_LENGTH);
    return arena_printf(arena, "%.*s%.*s", NAME_LENGTH, name, CHECKSUM_LENGTH, sum);
}

static bool was_marked(Arena *arena, Value name) {
    return name.kind == VALUE_TEXT &&
           g_regex_match_simple("^sqlattest_\\d{12}", name.bytes, 0, 0) &&
           strcmp(name.bytes, with_checksum(arena, name.bytes)) == 0;
}

/* What cannot be dropped now, or not in time, is left to the next run. */
static void sweep(ServerEngine *holder, const char *unused) {
    Arena *arena = holder->arena;
    Result spaces = {0};
    if (server_execute(holder, unused, arena, &spaces, &(Error){0}) != ENGINE_DONE)
        return;
    LIST_FOREACH (space, spaces.rows)
        if (spaces.width == 2 && was_marked(arena, (*space)[0]) && (*space)[1].kind == VALUE_TEXT)
            server_execute(holder, (*space)[1].bytes, NULL, NULL, &(Error){0});
}

static bool mark(ServerEngine *holder) {
    return (holder->link || server_reconnect(holder, &(Error){0})) &&
           server_execute_all(holder, holder->profile->lease->mark, &(Error){0});
}

ServerEngine *lease_take(ServerEngine *server) {
    if (!server->profile->lease)
        return NULL;
    ServerEngine *holder = server_new_session(server);
    if (server_reconnect(holder, &(Error){0})) {
        double share = deadline_seconds_left(server->deadline) / 2;
        holder->deadline = deadline_within(server->deadline, MIN(share, SWEEP_SECONDS));
        for (const char *const *unused = server->profile->lease->unused; *unused; unused++)
            sweep(holder, *unused);
        holder->deadline = server->deadline;
        holder->scratch = with_checksum(server->arena, server->scratch);
        if (mark(holder)) {
            server->scratch = holder->scratch;
            return holder;
        }
    }
    engine_close(&holder->engine);
    return NULL;
}

void lease_renew(ServerEngine *holder, Deadline deadline) {
    holder->deadline = deadline_within(deadline, PING_SECONDS);
    if (holder->link)
        server_execute(holder, "SELECT 1", NULL, NULL, &(Error){0});
    holder->deadline = deadline;
    if (!holder->link && !mark(holder))
        server_disconnect(holder);
}
