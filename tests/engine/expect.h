/* Assertions about what an engine does with SQL. */
#pragma once

#include "engine/drivers/engine.h"

#define NO_DEADLINE ((Deadline){0})

Engine *expect_open(const char *address);

/* Returns the error. */
Error expect_no_open(const char *address);

void expect_done(Engine *engine, const char *sql);
void expect_reset(Engine *engine);

/* Returns the error. */
Error expect_status(Engine *engine, const char *sql, Deadline deadline, EngineStatus status);
Error expect_rejected(Engine *engine, const char *sql);

/* `rows` is written as show_rows does. */
void expect_rows(Engine *engine, const char *sql, const char *rows);

void expect_contains(const char *text, const char *part);

/* Such as "1, 2.50d, 0.5r, 'text', x'00ff'; NULL, ...", so that each value's kind shows. */
const char *show_rows(Arena *arena, const Result *result);
