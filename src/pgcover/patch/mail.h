/* The mails in a patch file: a mailbox, one mail, the output of `git log -p`, or plain text. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *hash;    /* of the commit, or NULL */
    const char *subject; /* less any [PATCH] and Re:; may be "" */
    const char *message; /* NULL if nothing marks its end: it is then the start of the body */
    const char *body;    /* decoded, with its attachments; of plain text, that text itself */
    int changed_lines;   /* as git's summary counts them; 0 if there is none */
} PatchMail;

typedef LIST(PatchMail) PatchMailList;

/* An attachment that is a mailbox itself gives mails of its own. Texts may not be UTF-8. */
bool mail_split(Arena *arena, const char *text, PatchMailList *mails, Error *error);
