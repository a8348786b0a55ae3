/*
 * Programs confined by bubblewrap: never root, with no network, and with no sight of any process or
 * file but the system's programs and libraries, an empty /tmp, and the mounts that are named.
 */
#pragma once

#include "base/arena.h"
#include "base/process.h"

/* The user and the group that root steps down to. */
#define JAIL_NOBODY "65534"

typedef enum {
    MOUNT_READ,
    MOUNT_READ_IF_PRESENT,
    MOUNT_WRITE, /* root's programs run as nobody, so all must be allowed to write there */
    MOUNT_EMPTY, /* hides what an earlier mount has at that path, and has no `outside` */
} MountKind;

typedef struct {
    MountKind kind;
    const char *inside;
    const char *outside;
    int megabytes; /* with MOUNT_EMPTY, if not 0: all may write there, up to so much */
} JailMount;

typedef struct {
    LIST(JailMount) mounts;
    const char *folder;             /* where scripts start, as seen from inside */
    const char *const *environment; /* all of it */
    int memory_megabytes;           /* of each process; 0 for no limit */
    int file_megabytes;             /* of each file; likewise */
    bool hides_accounts;            /* it has no list of the machine's users, groups and hosts */
} Jail;

/*
 * The words to put before a command, so that it runs inside. They set no limits. Run it in a
 * session with no terminal, and end it by killing its process group.
 */
TextList jail_prefix(Arena *arena, const Jail *jail);

/* The same for a command that is not confined, and only must not run as root. There may be none. */
TextList jail_step_down(Arena *arena);

/* How to run a shell script of our own inside. Each launch has its own process numbers. */
Launch jail_launch(Arena *arena, const Jail *jail, const char *script);

/* On failure the error holds the end of its output. */
bool jail_run(const Jail *jail, const char *script, Deadline deadline, Error *error);
