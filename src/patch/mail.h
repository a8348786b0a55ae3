/* The letters in a patch file: a mailbox, one mail, the output of `git log -p`, or plain text. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *hash;    /* of the commit, or NULL */
    const char *subject; /* less any [PATCH] and Re:; may be "" */
    const char *message; /* NULL if nothing marks its end: it is then the start of the body */
    const char *body;    /* decoded, with its attachments */
    int changed_lines;   /* as git's summary counts them; 0 if there is none */
    bool verbatim;       /* the body is the whole file, so places in it are places in the file */
} Letter;

typedef LIST(Letter) LetterList;

/* An attachment that is a mailbox itself gives letters of its own. Reads no file. */
LetterList mail_split(Arena *arena, const char *text);
