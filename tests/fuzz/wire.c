#include "wire.h"

#include "llm/transport.h"

#include <sys/socket.h>

enum { PIECE_BYTES = 61 };

struct Transport {
    int status;
    const char *bytes;
    size_t size;
};

static Transport wire;

void wire_answer(int status, const char *bytes, size_t size) {
    wire = (Transport){status, bytes, size};
}

Transport *transport_open(G_GNUC_UNUSED Error *error) {
    return &wire;
}

void transport_close(G_GNUC_UNUSED Transport *transport) {
}

TransportReply transport_send(Transport *transport, const TransportRequest *request) {
    if (transport->status == 0)
        return (TransportReply){TRANSPORT_NO_CONNECTION, .problem = "there is no network"};
    for (size_t at = 0; at < transport->size; at += PIECE_BYTES)
        if (!request->receive(request->context, transport->bytes + at,
                              MIN(transport->size - at, PIECE_BYTES)))
            break;
    return (TransportReply){TRANSPORT_ANSWERED, transport->status};
}

/* Hides the C library's, so that no input can make any library open a connection. */
int socket(G_GNUC_UNUSED int domain, G_GNUC_UNUSED int type, G_GNUC_UNUSED int protocol) {
    g_error("a fuzz target asked for a socket");
}
