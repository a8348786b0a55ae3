/* One mail taken apart by GMime, which is loaded when the first is read. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *text; /* UTF-8, unless its bytes are neither Unicode nor of its charset */
    bool is_mail;     /* by its type */
} MimePart;

typedef struct {
    const char *subject;  /* may be "" */
    const char *boundary; /* between its parts; may be NULL */
    LIST(MimePart) parts; /* in order, however they nest, less HTML and images */
} MimeMessage;

/* `text` starts with the header. Fails only if there is no GMime. */
bool mime_parse(Arena *arena, const char *text, MimeMessage *message, Error *error);
