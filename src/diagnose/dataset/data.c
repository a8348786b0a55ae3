#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/accent.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/server.h"
#include "diagnose/dataset/statements.h"
#include "engine/drivers/engine.h"
#include "engine/schemas/markers.h"
#include "sql/evaluator/script.h"

/* The files of a setup by kind, each kind in the order given. */
typedef struct {
    const DataFile *database;
    const Source *schema; /* the setup's, if it is a script; also one of the scripts */
    SourceList scripts;
    SheetFiles sheets;
    bool generated; /* the first script is only a schema, and the second has generated rows */
} Inputs;

/* A script says what an engine would hold, so it stays as it is, and sheets must join to it. */
static void compose_sheets(DataSet *data, Inputs *inputs) {
    bool stay = false;
    LIST_FOREACH (script, inputs->scripts) {
        int accent = accent_find_loose((*script)->text);
        if (accent >= 0)
            store_note(
                data,
                _("%s, line %d: an accent is written apart from its letter, so to an engine the "
                  "two do not equal the letter that you type."),
                (*script)->name, source_position(*script, accent).line);
        stay = stay || accent >= 0;
    }
    LIST_FOREACH (sheet, inputs->sheets)
        sheet->source = stay ? sheet->source : accent_compose(data->arena, sheet->source);
}

/* A token's text cannot hold a zero byte, which is how mysqldump writes a BIT that is not set. */
static const Source *respell_zero_bits(Arena *arena, const Source *dump) {
    g_autoptr(GRegex) zero = g_regex_new("(?<=[(,]|_binary )'\\\\0'(?=[,)])", G_REGEX_RAW, 0, NULL);
    char *text = g_regex_replace_literal(zero, dump->text, dump->length, 0, "0x00", 0, NULL);
    return source_from_text(arena, dump->name, arena_take(arena, text));
}

static bool add_script(DataSet *data, const Source *script, Inputs *inputs, Error *error) {
    const Dialect *dumper = script_dumped_by(script);
    if (dumper && dumper != data->dialect) {
        error_set(error, ERROR_INPUT, _("%s is a dump of %s, but the dialect is %s"), script->name,
                  dumper->title, data->dialect->title);
        return error_hint(error, flags_or_plain("give --dialect %s", _("choose the dialect %s")),
                          flags_or_plain(dumper->name, dumper->title));
    }
    if (dumper && dialect_has(dumper, BACKSLASH_ESCAPES) && strstr(script->text, "'\\0'"))
        script = respell_zero_bits(data->arena, script);
    if (!LIST_ANY(other, inputs->scripts, strcmp((*other)->text, script->text) == 0))
        LIST_PUSH(data->arena, &inputs->scripts, script);
    return true;
}

static bool sort_file(DataSet *data, const DataFile *file, const char *encoding, Inputs *inputs,
                      Error *error) {
    if (data_file_is_database(file)) {
        if (!dialect_has(data->dialect, IS_EMBEDDED))
            return error_set(error, ERROR_INPUT,
                             _("%s is a SQLite database, but the dialect is %s"), file->name,
                             data->dialect->name);
        if (inputs->database && (file->bytes || strcmp(file->name, inputs->database->name) != 0))
            return error_set(error, ERROR_INPUT, _("%s and %s are both databases: give only one"),
                             inputs->database->name, file->name);
        inputs->database = file;
        return true;
    }
    if (data_file_is_archive(file, error))
        return false;
    const Source *source = data_file_decode(data->arena, file, encoding, error);
    if (!source)
        return false;
    if (!*sql_skip_filler(source->text) && !file->bytes)
        store_note(data, _("%s is empty."), source->name);
    if (data_file_is_script(source))
        return add_script(data, markers_up(data->arena, source), inputs, error);
    LIST_PUSH(data->arena, &inputs->sheets, (SheetFile){source, file});
    return true;
}

DataSet *data_new(Arena *arena, const Dialect *dialect) {
    DataSet *data =
        ARENA_MAKE(arena, DataSet, arena, dialect ? dialect : dialect_get(SQLITE), {TRUST_OWN});
    sandbox_open_hardened(&data->sandbox);
    return data;
}

/* The database has the rows, and a schema that comes with it says what they must obey. */
static bool load_beside_schema(DataSet *data, const Inputs *inputs, Error *error) {
    g_autoptr(DataSet) declared = data_new(data->arena, data->dialect);
    declared->sandbox.deadline = data->sandbox.deadline;
    declared->sandbox.mebibytes = data->sandbox.mebibytes;
    bool only_creates = false;
    if (!load_script(declared, inputs->schema, false, &only_creates, error) ||
        !load_check_schema(data, declared, inputs->database->name, error))
        return false;
    data->schema =
        source_from_text(data->arena, inputs->schema->name,
                         only_creates ? inputs->schema->text : store_ddl(declared, data->arena));
    return true;
}

static bool load_sqlite(DataSet *data, const Inputs *inputs, Error *error) {
    bool beside = inputs->database && inputs->schema;
    bool adds = inputs->scripts.count > beside || inputs->sheets.count > 0;
    if (inputs->database && (!load_database(data, inputs->database, error) ||
                             (beside && !load_beside_schema(data, inputs, error)) ||
                             (adds && !load_detach(data, inputs->database->name, error))))
        return false;
    /* Where the user's own text is the whole schema, errors can point into it. */
    const Source *whole = data->schema;
    const char *ddl = whole && adds ? store_ddl(data, data->arena) : "";
    for (int i = beside; i < inputs->scripts.count; i++) {
        const Source *script = inputs->scripts.items[i];
        bool only_creates = false;
        if (!load_script(data, script, i > 0 || !inputs->generated, &only_creates, error))
            return false;
        if (i == 0 && script == inputs->schema && only_creates) {
            whole = script;
            ddl = inputs->scripts.count > 1 ? store_ddl(data, data->arena) : NULL;
        }
    }
    const char *now = ddl && (adds || !whole) ? store_ddl(data, data->arena) : ddl;
    const char *name = inputs->schema ? inputs->schema->name : "schema";
    data->schema =
        whole && g_strcmp0(ddl, now) == 0 ? whole : source_from_text(data->arena, name, now);
    return true;
}

static bool any_table_has_rows(DataSet *data) {
    g_autoptr(Arena) arena = arena_new();
    TextList tables = sandbox_tables(&data->sandbox, arena, false);
    return LIST_ANY(table, tables, store_has_rows(data, *table));
}

static bool load(DataSet *data, const Inputs *inputs, Deadline deadline, int mebibytes,
                 Error *error) {
    sandbox_limit(&data->sandbox, TRUST_OWN, deadline,
                  mebibytes > 0 ? mebibytes : DATA_USUAL_MEBIBYTES);
    bool loaded = (dialect_has(data->dialect, IS_EMBEDDED)
                       ? load_sqlite(data, inputs, error)
                       : load_foreign(data, inputs->scripts, inputs->generated,
                                      inputs->sheets.count > 0, error)) &&
                  load_sheets(data, inputs->sheets, error) &&
                  (inputs->generated || inputs->database || load_check_counters(data, error));
    data->has_rows = loaded && any_table_has_rows(data);
    /* Our own statements may have been interrupted too, and what they found is then not all. */
    loaded = loaded && !store_hit_limit(data, _("the data"), error);
    sandbox_unlimit(&data->sandbox);
    return loaded && (sandbox_execute(&data->sandbox, "PRAGMA query_only = ON") ||
                      store_fail(data, _("the data"), error));
}

/* The rows of a foreign dialect go to a server if one takes them, and else to the model. */
static DataSet *load_somewhere(DataSet *blank, const DataSetup *setup, const Inputs *inputs,
                               Error *error) {
    g_autoptr(DataSet) data = blank;
    TextList notes = data->notes;
    Error first = {0};
    data->throwaways = setup->throwaways;
    data->cancelled = setup->deadline.cancelled;
    data->distrusts_files = setup->distrusts_files;
    data->prefers_server = setup->prefers_server;
    if (load(data, inputs, setup->deadline, setup->mebibytes, &first))
        return g_steal_pointer(&data);
    if (!data->is_served || deadline_passed(setup->deadline) || first.code == ERROR_OUT_OF_MEMORY) {
        error_copy(error, &first);
        return NULL;
    }

    g_autoptr(DataSet) modelled = data_new(data->arena, data->dialect);
    Error second = {0};
    modelled->notes = notes;
    modelled->throwaways = setup->throwaways;
    modelled->cancelled = data->cancelled;
    modelled->server_problem = first;
    if (!load(modelled, inputs, setup->deadline, setup->mebibytes, &second)) {
        /* The model places a fault in the very row, but knows less. */
        bool is_servers = (second.kind == ERROR_UNMODELLED && first.kind == ERROR_INPUT) ||
                          (second.code == ERROR_TOO_COMPLEX && first.source);
        error_copy(error, is_servers ? &first : &second);
        if (second.kind == ERROR_UNMODELLED && !is_servers)
            error_hint(error, _("a server could load this, but %s"), first.message);
        return NULL;
    }
    store_note(modelled, _("The rows are on sqlattest's model of %s, and not on a server: %s."),
               data->dialect->title, first.message);
    return g_steal_pointer(&modelled);
}

DataSet *data_open(Arena *arena, const DataSetup *setup, Error *error) {
    g_autoptr(DataSet) data = data_new(arena, setup->dialect);
    Inputs inputs = {0};
    if (setup->schema.name && !sort_file(data, &setup->schema, setup->encoding, &inputs, error))
        return NULL;
    if (inputs.scripts.count > 0 && *sql_skip_filler(inputs.scripts.items[0]->text))
        inputs.schema = inputs.scripts.items[0];
    else
        inputs.scripts.count = 0;
    LIST_FOREACH (file, setup->files)
        if (!sort_file(data, file, setup->encoding, &inputs, error))
            return NULL;
    compose_sheets(data, &inputs);
    /* A schema that comes with a database is not run, and stays the first. */
    int fixed = inputs.database && inputs.schema;
    SourceList movable = {fixed ? inputs.scripts.items + 1 : inputs.scripts.items,
                          inputs.scripts.count - fixed};
    if (!load_arrange(data->dialect, movable, inputs.schema, error))
        return NULL;
    data = load_somewhere(g_steal_pointer(&data), setup, &inputs, error);
    if (data && setup->address && !live_open(data, setup->address, setup->deadline, error))
        return NULL;
    return g_steal_pointer(&data);
}

DataSet *data_of_database(Arena *arena, const Database *database, Throwaways *throwaways,
                          Error *error) {
    const Schema *schema = database->schema;
    g_autoptr(DataSet) data = data_new(arena, schema->dialect);
    data->throwaways = throwaways;
    Evaluator *evaluator = evaluator_new(schema);
    Inserts inserts = database_inserts(evaluator, arena, database, true);
    g_autoptr(GString) script = g_string_new(NULL);
    LIST_FOREACH (statement, inserts.statements)
        g_string_append_printf(script, "%s;\n", *statement);
    Inputs inputs = {.schema = schema->catalog->source, .generated = true};
    LIST_PUSH(arena, &inputs.scripts, schema->catalog->source);
    LIST_PUSH(arena, &inputs.scripts,
              source_from_text(arena, "generated rows", arena_strdup(arena, script->str)));
    int count = schema->parameters ? schema->parameters->columns.count : 0;
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, &data->parameter_names,
                  arena_strdup(arena, schema->parameters->columns.items[i].name));
        values[i] = value_copy(arena, database_rows(database, schema->parameters).items[0][i]);
    }
    data->parameters = values;
    data->clock = arena_strdup(arena, database->settings.clock);
    return load(data, &inputs, (Deadline){0}, 0, error) ? g_steal_pointer(&data) : NULL;
}

void data_close(DataSet *data) {
    if (!data)
        return;
    sandbox_close(&data->sandbox);
    g_clear_pointer(&data->server, whole_close);
    g_clear_pointer(&data->live, engine_close);
}

const Dialect *data_dialect(const DataSet *data) {
    return data->dialect;
}

Throwaways *data_throwaways(const DataSet *data) {
    return data->throwaways;
}

bool data_is_on_engine(const DataSet *data) {
    return data->is_served || dialect_has(data->dialect, IS_EMBEDDED);
}

bool data_is_connected(const DataSet *data) {
    return data->server || data->live;
}

const Source *data_schema(const DataSet *data) {
    return data->schema;
}

const Catalog *data_catalog(DataSet *data) {
    return store_schema(data) ? data->catalog : NULL;
}

bool data_has_rows(const DataSet *data) {
    return data->has_rows;
}

TextList data_notes(const DataSet *data) {
    return data->notes;
}
