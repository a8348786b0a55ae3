/* Statements and their outcomes as bytes, between two processes of this same program. */
#pragma once

#include "engine/drivers/engine.h"

void wire_put_integer(GString *out, int64_t integer);
void wire_put_text(GString *out, const char *text);
void wire_put_statement(GString *out, Statement statement);
void wire_put_result(GString *out, const Result *result);
void wire_put_error(GString *out, const Error *error);

/* The writer may have died in mid-message, so reading past the end gives zeroes and sets `cut`. */
typedef struct {
    const char *next;
    const char *end;
    bool cut;
} WireReader;

int64_t wire_get_integer(WireReader *reader);

/* These two point into the reader's bytes. */
const char *wire_get_text(WireReader *reader);
Statement wire_get_statement(WireReader *reader, Arena *arena);

Result wire_get_result(WireReader *reader, Arena *arena);
void wire_get_error(WireReader *reader, Error *error);
