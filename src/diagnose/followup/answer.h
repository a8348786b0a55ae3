/* What the files that write an answer share. */
#pragma once

#include "base/language.h"
#include "diagnose/followup/followup.h"
#include "diagnose/followup/markdown.h"
#include "diagnose/followup/mention.h"

typedef struct {
    Arena *arena;
    const FollowUp *followup;
    const Diagnosis *diagnosis;
    DataSet *data; /* NULL if the user has no rows */
    TextList blocks;
    LIST(const Finding *) told; /* so that none is told twice */
} AnswerDraft;

/* answer.c */

/* Adds a paragraph. Whatever goes into the format must be Markdown already. */
void answer_say(AnswerDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a list, if it has items. */
void answer_list(AnswerDraft *draft, TextList items);

/* Its place, problem, cause and evidence, and the entry that it cites. */
void answer_tell_finding(AnswerDraft *draft, const Finding *finding);

/* Tells the findings about that part of the query. */
void answer_tell_findings_at(AnswerDraft *draft, Span span);

/* With the rows that meet `why_not` followed, unless that is NULL. */
bool answer_trace(const AnswerDraft *draft, const char *why_not, Trace *trace, Error *error);

/* whereabouts.c: these need rows. */

/* The query's own tables, the first of FROM first. */
TextList whereabouts_tables(const AnswerDraft *draft);

/* Where each of those rows is lost or how often it is returned, and what a fix does about that. */
void whereabouts_tell(AnswerDraft *draft, const DataDescription *description,
                      const NamedRows *mentions);
