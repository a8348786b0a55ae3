/*
 * The knowledge base: the entries of knowledge/, which the program carries inside it, and those of
 * a course's own folder. docs/knowledge.md gives the format of an entry.
 *
 * SQL-001 to SQL-064 are the common mistakes; later ids are result codes, quirks, writes and
 * dialects. Once open, a Knowledge may be read and searched by several threads at once.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *sql;     /* to be run after the entry's set-up: a query, perhaps after writes */
    const char *outcome; /* a line of "a | b" for each row, "no rows", or "error: " and a message */
} KnowledgeExample;

typedef struct {
    const char *work; /* "SQLite 3.40.1 documentation" */
    const char
        *place;      /* "lang_expr.html#isisnot", perhaps with requirements: "..., R-24610-05866" */
    const char *url; /* NULL if there is none */
} KnowledgeSource;

/* Lives as long as its Knowledge. No text is NULL. */
typedef struct {
    const char *id; /* "SQL-025" */
    const char *title;
    const char *kind;    /* "rule" or "error" (an error pattern) */
    const char *topic;   /* "null", "joins"... */
    const char *dialect; /* of its examples: "sqlite", "postgres" or "mysql" */
    const char *scope;   /* where the rule holds, in words */
    const char *keywords;
    const char *text;       /* the rule: paragraphs, with `code` in backquotes */
    const char *setup;      /* CREATE TABLE and INSERT statements for both examples; may be empty */
    KnowledgeExample wrong; /* the texts of both are empty where no SQL can show the rule */
    KnowledgeExample right;
    KnowledgeSource source;
    bool built_in;
} KnowledgeEntry;

typedef LIST(const KnowledgeEntry *) KnowledgeList;

typedef struct Knowledge Knowledge;

/*
 * The built-in entries, with every *.md in `folder` unless that is NULL; an entry there replaces a
 * built-in one of the same id. With no folder this cannot fail, and takes well under a millisecond.
 */
Knowledge *knowledge_open(const char *folder, Error *error);
void knowledge_free(Knowledge *knowledge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Knowledge, knowledge_free)

/* Every entry, in order of id. */
KnowledgeList knowledge_entries(const Knowledge *knowledge);

/* NULL if there is none. Case does not matter. */
const KnowledgeEntry *knowledge_find(const Knowledge *knowledge, const char *id);

/* The words, without those that are ids of entries or look like built-in ones. */
const char *knowledge_without_ids(const Knowledge *knowledge, Arena *arena, const char *words);

/*
 * At most `limit` entries for any English or Chinese words, the best first by BM25; an id among the
 * words, or its number alone, puts its entry first. A word that no entry has stands for those that
 * start with it. Empty if nothing matches. The first search builds the index.
 */
KnowledgeList knowledge_search(const Knowledge *knowledge, Arena *arena, const char *words,
                               int limit);

/*
 * In these, the title, the scope and the text are in the thread's language.
 *
 * {"id", "title", "kind", "topic", "dialect", "dialects": [where it holds], "scope", "keywords",
 * "text", "setup", "wrong":
 * {"sql", "outcome"}, "right": {"sql", "outcome"}, "source": {"work", "place", "url"}, "built_in"}
 */
json_t *knowledge_entry_to_json(const KnowledgeEntry *entry);

/* {"id", "title", "source": {"work", "place", "url"}}: how a finding cites an entry. */
json_t *knowledge_citation_to_json(const KnowledgeEntry *entry);

/* {"entries": [...]}, each in the full form. */
json_t *knowledge_list_to_json(KnowledgeList entries);
