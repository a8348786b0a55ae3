#include "app/server/listener.h"

#include "llm/loopback.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

/* The socket, or -1 with errno set. */
static int listen_at(const struct addrinfo *address) {
    int listening = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listening < 0)
        return -1;
    /* A restart must get its port back at once, since a browser's history belongs to the port. */
    setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listening, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0)
        return listening;
    int cause = errno;
    close(listening);
    errno = cause;
    return -1;
}

static Listener describe(int listening) {
    Listener listener = {listening};
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char port[NI_MAXSERV] = "";
    getsockname(listening, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, listener.address, sizeof listener.address, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    listener.port = (int)g_ascii_strtoll(port, NULL, 10);
    listener.local = host_is_loopback(listener.address);
    listener.everywhere =
        g_str_equal(listener.address, "0.0.0.0") || g_str_equal(listener.address, "::");
    return listener;
}

bool listener_open(const char *host, int port, Listener *listener, Error *error) {
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *addresses = NULL;
    int failure =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure)
        return error_set(error, ERROR_INPUT, "cannot listen on `%s`: %s", host,
                         gai_strerror(failure));
    int listening = -1, cause = 0;
    for (const struct addrinfo *next = addresses; next && listening < 0 && cause != EADDRINUSE;
         next = next->ai_next) {
        listening = listen_at(next);
        cause = errno;
    }
    freeaddrinfo(addresses);
    if (listening >= 0) {
        *listener = describe(listening);
        return true;
    }
    error_set(error, ERROR_SYSTEM, "cannot listen on port %d of %s: %s", port, host,
              g_strerror(cause));
    if (cause == EADDRINUSE)
        error_hint(error, "the workbench may be running already; if not, choose another --port");
    return false;
}
