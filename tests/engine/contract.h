/* The cases that every engine must pass. */
#pragma once

#include "expect.h"
#include "support/server.h"

/* Adds them under `path`. The address must outlive the run. */
void contract_add(const char *path, const char *address);

/* The same and more, for the address of a test server of that kind. */
void contract_add_server(const char *kind, const char *address);

/* Checks that need some knowledge of the engine. */

/*
 * Work at `address` leaves alone a table `digit` where the server would put it by default, and
 * leaves no scratch space. The observer reaches that table as `outside`.
 */
void contract_check_isolation(const char *address, Engine *observer, const char *outside,
                              const char *count_scratch);

/* After `end_session`, the connection is reported as lost, and a reset mends it. */
void contract_check_lost_session(const char *address, const char *end_session);

/*
 * Opening `address` drops the space of a killed run. It spares a user's schema with a similar name,
 * and the space of a live run even while that has no session in it. `watch` is the address from
 * which `count_scratch` sees them.
 */
void contract_check_sweep(const char *address, const char *watch, const char *count_scratch,
                          const char *end_session);

/* Common refusals have their codes. `sqlstates` lists the engine's, as contract.c orders them. */
void contract_check_error_codes(Engine *engine, const char *sqlstates, bool has_subjects);

void contract_check_password_variable(const char *address, const char *variable);

/* `variable` names a file of `prefix` and the password; or, given its `name`, its folder. */
void contract_check_password_file(const char *address, const char *variable, const char *name,
                                  const char *prefix);

/* Creates the table `digit`, which holds 0 to 9 in its column `d`. */
void create_digits(Engine *engine);

#define COUNT_SCRATCH_SCHEMAS \
    "SELECT COUNT(*) FROM information_schema.schemata WHERE LOWER(schema_name) LIKE 'sqlattest%'"
