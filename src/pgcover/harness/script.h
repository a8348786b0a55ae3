/* TAP scripts: those of a corpus, cut into paragraphs, and our scenarios, filled in. */
#pragma once

#include "base/arena.h"
#include "pgcover/harness/support.h"

/* Its plan is taken out, so any of the paragraphs can be left out too. */
typedef struct {
    const char *head;    /* its copyright and its modules */
    TextList paragraphs; /* whole statements at the top level, as far as that can be told */
} Script;

/* False if the text does not use PostgreSQL's module for clusters. */
bool script_parse(Arena *arena, const char *text, Script *script);

/* It ends by stopping all servers in good order, without which they write no counts. */
const char *script_print(Arena *arena, const Script *script);

/*
 * A scenario is a file of scenarios/. It is written for the modules of PostgreSQL 15, and may use
 * $workload (SQL, which first makes the table `sample`), $settings, and $contents (a query that
 * digests all tables). Its `# Concerns:` lines name the parts of the server that it exercises, and
 * the conditions in C that it makes true.
 */
bool is_scenario(const EmbeddedFile *file);
bool scenario_uses(const EmbeddedFile *scenario, const char *variable);

const char *scenario_print(Arena *arena, const EmbeddedFile *scenario, int major, TextList workload,
                           TextList settings);
