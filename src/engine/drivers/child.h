/*
 * SQLite in a child process, where a crash or a hang is only a finding.
 *
 * The two processes share a socket and a mailbox, which is a file in memory. The parent puts a
 * request in the mailbox and sends its size. The child overwrites it with an outcome for each
 * statement as that ends, which moves their common file offset, and sends a byte after the last.
 * So a batch wakes each process once, and yet the mailbox of a dead child tells which statement
 * killed it.
 *
 *     request: kind, end of the deadline, then for a batch: wants results, count, statements
 *     outcome: status, then the error, the result if wanted, or for a reset the version
 */
#pragma once

#include "base/process.h"
#include "engine/drivers/engine.h"

#include <unistd.h>

/* `library` is as for sqlite_open. */
Engine *child_open(const char *library, Deadline deadline, Error *error);

typedef enum { REQUEST_RESET, REQUEST_BATCH } RequestKind;

/* The child's descriptors. */
enum { CHILD_SOCKET = STDIN_FILENO, CHILD_MAILBOX = PROCESS_SHARED_FILE };

/* Started under this name, the program serves requests and never reaches its main function. */
extern const char CHILD_NAME[];

/* Replaces `bytes` with the first `size` bytes of the mailbox. */
void mailbox_read(int mailbox, off_t size, GString *bytes);
