#include "base/jail.h"

#include <unistd.h>

static const char *const SYSTEM_FILES[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/perl",
    "/etc/protocols",
};

static const char *const ACCOUNT_FILES[] = {"/etc/passwd", "/etc/group", "/etc/hosts"};

/*
 * A bubblewrap that is killed while it builds a jail leaves the jail running. Killing its whole
 * group does not, so a shell waits outside to do that when we die.
 */
static const char GUARD[] = "trap 'kill -s KILL 0' HUP; exec 3<&0\n"
                            "env --default-signal=INT,QUIT \"$@\" <&3 3<&- & wait $!";

#define ADD(...) add_words(arena, &argv, (const char *[]){__VA_ARGS__, NULL})

static void add_words(Arena *arena, TextList *argv, const char *const *words) {
    for (; *words; words++)
        LIST_PUSH(arena, argv, *words);
}

/* A POSIX shell counts memory in kilobytes, and files in blocks of 512 bytes. */
static const char *with_limits(Arena *arena, const Jail *jail, const char *script) {
    if (jail->memory_megabytes > 0)
        script = arena_printf(arena, "ulimit -v %d\n%s", jail->memory_megabytes * 1024, script);
    if (jail->file_megabytes > 0)
        script = arena_printf(arena, "ulimit -f %d\n%s", jail->file_megabytes * 2048, script);
    return arena_printf(arena, "ulimit -c 0\n%s", script);
}

TextList jail_step_down(Arena *arena) {
    TextList argv = {0};
    if (geteuid() == 0)
        ADD("setpriv", "--reuid=" JAIL_NOBODY, "--regid=" JAIL_NOBODY, "--clear-groups",
            "--no-new-privs");
    return argv;
}

TextList jail_prefix(Arena *arena, const Jail *jail) {
    static const char *const OPTIONS[] = {[MOUNT_READ] = "--ro-bind",
                                          [MOUNT_READ_IF_PRESENT] = "--ro-bind-try",
                                          [MOUNT_WRITE] = "--bind"};
    TextList argv = {0};
    /* By our own PATH, not by the jail's. */
    char *bubblewrap = g_find_program_in_path("bwrap");
    ADD(bubblewrap ? arena_take(arena, bubblewrap) : "bwrap", "--die-with-parent", "--unshare-net",
        "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--dir", "/etc");
    for (size_t i = 0; i < G_N_ELEMENTS(SYSTEM_FILES); i++)
        ADD("--ro-bind-try", SYSTEM_FILES[i], SYSTEM_FILES[i]);
    for (size_t i = 0; !jail->hides_accounts && i < G_N_ELEMENTS(ACCOUNT_FILES); i++)
        ADD("--ro-bind-try", ACCOUNT_FILES[i], ACCOUNT_FILES[i]);
    ADD("--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--perms",
        "1777", "--tmpfs", "/tmp");
    LIST_FOREACH (mount, jail->mounts) {
        /* The folders that bubblewrap makes unasked are closed to all but their owner. */
        ADD("--dir", arena_take(arena, g_path_get_dirname(mount->inside)));
        if (mount->megabytes > 0)
            ADD("--perms", "1777", "--size",
                arena_printf(arena, "%zu", (size_t)mount->megabytes << 20));
        if (mount->kind == MOUNT_EMPTY)
            ADD("--tmpfs", mount->inside);
        else
            ADD(OPTIONS[mount->kind], mount->outside, mount->inside);
    }
    ADD("--chdir", jail->folder);
    /* Root's folders are closed to others, so root mounts them first and then steps down. */
    TextList step_down = jail_step_down(arena);
    LIST_APPEND(arena, &argv, step_down);
    /* Not --new-session, which would take the jail's first process out of our group too. */
    ADD("setsid");
    return argv;
}

Launch jail_launch(Arena *arena, const Jail *jail, const char *script) {
    g_assert(jail->folder && jail->environment);
    TextList argv = {0}, prefix = jail_prefix(arena, jail);
    ADD("sh", "-c", GUARD, "sh");
    LIST_APPEND(arena, &argv, prefix);
    ADD("sh", "-c", with_limits(arena, jail, script));
    LIST_PUSH(arena, &argv, NULL);
    return (Launch){argv.items, .environment = jail->environment, .tidy = true};
}

bool jail_run(const Jail *jail, const char *script, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Launch launch = jail_launch(arena, jail, script);
    if (process_succeeds(&launch, deadline, error))
        return true;
    if (strstr(error->message, "bwrap: "))
        error_hint(error, "bubblewrap needs the right to make namespaces, which a container or "
                          "AppArmor may deny");
    return false;
}
