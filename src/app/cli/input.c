/* What the arguments of a command name: schemas, statements, projects and engines. */
#include "app/cli/command.h"
#include "base/files.h"
#include "engine/schemas/markers.h"
#include "engine/schemas/migrations.h"
#include "engine/schemas/reading.h"

const Source *invocation_read(Invocation *invocation, const char *path) {
    return source_read_as(invocation->arena, path, invocation->encoding, &invocation->error);
}

bool invocation_open_engine(Invocation *invocation) {
    const char *address = invocation->engine_address;
    if (!address || invocation->engine)
        return true;
    Deadline deadline =
        deadline_after(MAX(invocation->timeout, DEFAULT_TIMEOUT), invocation->interrupted);
    invocation->engine =
        throwaways_open_address(invocation->throwaways, address, deadline, &invocation->error);
    if (invocation->engine && !invocation->dialect)
        invocation->dialect = engine_dialect(invocation->engine);
    return invocation->engine != NULL;
}

bool invocation_engine_for(Invocation *invocation, const Dialect *dialect, Engine **engine) {
    if (!invocation_open_engine(invocation))
        return false;
    bool is_for_others = invocation->engine && !invocation->dialect_given &&
                         !dialect_has(engine_dialect(invocation->engine), dialect->id);
    *engine = is_for_others ? NULL : invocation->engine;
    return true;
}

/* Where no engine can apply them, the catalog's own loader does as well as it can. */
static const Source *read_migrations(Invocation *invocation, const char *folder) {
    if (!invocation->dialect && !invocation_open_engine(invocation))
        return NULL;
    const Source *script = migrations_read(invocation->arena, invocation->dialect, folder,
                                           invocation->encoding, &invocation->error);
    if (!script || !invocation->throwaways)
        return script;
    Error failure = {0};
    const Source *read =
        schema_of_script(invocation->arena, invocation->throwaways, invocation->dialect, script,
                         invocation->interrupted, &failure);
    if (failure.kind != ERROR_INPUT && !atomic_load(invocation->interrupted))
        return read ?: script;
    error_copy(&invocation->error, &failure);
    if (!invocation->dialect_given && dialect_has(invocation->dialect, IS_EMBEDDED))
        error_hint(&invocation->error,
                   "for another dialect's SQL, give --dialect postgres or mysql");
    return NULL;
}

static const Source *read_database(Invocation *invocation, const char *address) {
    const Dialect *dialect = schema_address_dialect(address);
    if (dialect == dialect_get(invocation->dialect->id))
        return schema_of_database(invocation->arena, address, invocation->interrupted,
                                  &invocation->error);
    error_set(&invocation->error, ERROR_INPUT, "the schema is in %s, but the dialect is %s",
              dialect->title, invocation->dialect->name);
    return NULL;
}

const Source *invocation_read_schema(Invocation *invocation, const char *path) {
    if (schema_address_dialect(path))
        return read_database(invocation, path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_migrations(invocation, path);
    if (!file_starts_with(path, SQLITE_FILE_MAGIC, sizeof SQLITE_FILE_MAGIC)) {
        const Source *script = invocation_read(invocation, path);
        return script ? markers_up(invocation->arena, script) : NULL;
    }
    const char *text = engine_read_sqlite_schema(invocation->arena, path, &invocation->error);
    return text ? source_decode(invocation->arena, path, text, strlen(text), &invocation->error)
                : NULL;
}

bool invocation_read_statements(Invocation *invocation, const char *path,
                                NamedStatements *statements) {
    FileView disk = {invocation->arena, invocation->encoding};
    Package package = {0};
    if ((!invocation->dialect && !invocation_open_engine(invocation)) ||
        !statements_read(&disk, invocation->dialect, path, &package.statements, &invocation->error))
        return false;
    *statements = package.statements;
    return (statements->count > 0 ||
            error_set(&invocation->error, ERROR_INPUT, "no statement was found in %s", path)) &&
           invocation_spares(invocation, (Packages){&(Package *){&package}, 1});
}

const NamedStatement *invocation_read_statement(Invocation *invocation, const char *path) {
    NamedStatements all = {0};
    if (!invocation_read_statements(invocation, path, &all) || all.count == 1)
        return invocation->error.kind == ERROR_NONE ? all.items : NULL;
    error_set(&invocation->error, ERROR_INPUT, "%s has %d statements, where one is needed", path,
              all.count);
    error_hint(&invocation->error, "name one, as in %s",
               statement_address(invocation->arena, all.items));
    return NULL;
}

bool invocation_read_package(Invocation *invocation, Package *package) {
    package->script = package->schema =
        invocation_read_schema(invocation, invocation->arguments.items[0]);
    bool is_read =
        package->schema && invocation_read_statements(invocation, invocation->arguments.items[1],
                                                      &package->statements);
    package->dialect = invocation->dialect;
    return is_read;
}

bool invocation_find_project(Invocation *invocation, Project *project) {
    if (invocation->dialect_given || invocation->engine_address)
        project->dialect =
            invocation->dialect || invocation_open_engine(invocation) ? invocation->dialect : NULL;
    project->throwaways = invocation->throwaways;
    project->cancelled = invocation->interrupted;
    return invocation->error.kind == ERROR_NONE &&
           project_find(invocation->arena,
                        invocation->arguments.count > 0 ? invocation->arguments.items[0] : ".",
                        project, &invocation->error);
}

bool invocation_spares(Invocation *invocation, Packages packages) {
    if (!invocation->output_path)
        return true;
    LIST_FOREACH (package, packages) {
        LIST_FOREACH (step, (*package)->steps)
            LIST_PUSH(invocation->arena, &invocation->files, (*step)->name);
        LIST_FOREACH (statement, (*package)->statements)
            LIST_PUSH(invocation->arena, &invocation->files, statement->file->name);
    }
    return invocation_may_write(invocation, invocation->output_path);
}

bool invocation_setup(Invocation *invocation, Side side, Setup *setup) {
    if (!invocation_engine_for(invocation, side.dialect, &side.engine))
        return false;
    *setup = (Setup){{side},
                     deadline_after(invocation->timeout, invocation->interrupted),
                     invocation->seed,
                     invocation->lenient,
                     .takes_writes = true,
                     .throwaways = invocation->throwaways};
    return true;
}
