#include "app/cli/diagnose/card.h"
#include "app/cli/diagnose/chat.h"
#include "app/cli/diagnose/show_trace.h"
#include "app/cli/each.h"
#include "base/language.h"
#include "engine/schemas/reading.h"
#include "project/review/review.h"

typedef struct {
    const char **data;
    const char *separator, *dates, *decimal;
    const char *goal;
    const char *reference;
    const char *expect;
    gboolean hints;
    gboolean trace;
    const char *why_not;
    const char *knowledge;
} Flags;

static bool is_stdin(const char *path) {
    return g_strcmp0(path, "-") == 0;
}

/* NULL unless --engine names a live database. */
static const char *live_address(const Invocation *invocation) {
    const char *address = invocation->engine_address;
    return address && schema_address_dialect(address) ? address : NULL;
}

static bool check_flags(Invocation *invocation, const Flags *flags) {
    Error *error = &invocation->error;
    int arguments = invocation->arguments.count;
    const char *address = live_address(invocation);
    if (invocation->engine_address && !address && !throwaway_dialect(invocation->engine_address) &&
        strcmp(invocation->engine_address, "sqlite") != 0)
        return error_set(error, ERROR_INPUT,
                         "for diagnose, --engine takes postgres, mysql, sqlite, none, or an "
                         "address that starts with postgresql:// or mysql://");
    if (address && flags->data)
        return error_set(
            error, ERROR_INPUT,
            "the rows come from the database of --engine, so --data cannot be given too");
    if (arguments != 2 && !(arguments == 1 && (flags->data || address)))
        return invocation_fail_usage(invocation, "a schema and a query");
    invocation->dialect = invocation->dialect
                              ?: address ? schema_address_dialect(address)
                                         : dialect_get(SQLITE);
    int from_stdin = is_stdin(flags->reference) + is_stdin(flags->expect);
    LIST_FOREACH (path, invocation->arguments)
        from_stdin += is_stdin(*path);
    for (const char **path = flags->data; path && *path; path++)
        from_stdin += is_stdin(*path);
    if (from_stdin > 1)
        return error_set(error, ERROR_INPUT, "only one file can be `-`, the standard input");
    if ((flags->goal && !g_utf8_validate(flags->goal, -1, NULL)) ||
        (flags->why_not && !g_utf8_validate(flags->why_not, -1, NULL)))
        return error_set(error, ERROR_INPUT, "--goal and --why-not take text in UTF-8");
    return true;
}

/* Loading is not on the clock: --timeout is for the diagnosis. */
static DataSet *open_data(Invocation *invocation, const Flags *flags) {
    DataSetup setup = {.dialect = invocation->dialect,
                       .encoding = invocation->encoding,
                       .deadline.cancelled = invocation->interrupted,
                       .throwaways = invocation->throwaways,
                       .address = live_address(invocation)};
    const char *schema = setup.schema.name =
        invocation->arguments.count == 2 ? invocation->arguments.items[0] : NULL;
    if (schema && setup.address && strcmp(schema, setup.address) != 0)
        fputs("The database of --engine has its own schema, so the one given is not read.\n",
              stderr);
    schema = setup.address ?: schema;
    if (schema && (schema_address_dialect(schema) || g_file_test(schema, G_FILE_TEST_IS_DIR))) {
        const Source *read = invocation_read_schema(invocation, schema);
        if (!read)
            return NULL;
        setup.schema = (DataFile){read->name, read->text, (size_t)read->length};
    }
    SheetChoices choices = {0};
    if (!choices_set_separator(&choices, flags->separator, &invocation->error) ||
        !choices_set_dates(&choices, flags->dates, &invocation->error) ||
        !choices_set_decimal(&choices, flags->decimal, &invocation->error))
        return NULL;
    setup.schema.choices = choices;
    for (const char **path = flags->data; path && *path; path++)
        LIST_PUSH(invocation->arena, &setup.files, (DataFile){*path, .choices = choices});
    return data_open(invocation->arena, &setup, &invocation->error);
}

static Deadline start_clock(const Invocation *invocation) {
    return deadline_after(invocation->timeout, invocation->interrupted);
}

static bool run_trace(Invocation *invocation, const Flags *flags, const DiagnoseRequest *request,
                      Trace *trace) {
    TraceSetup setup = {.data = request->data,
                        .query = request->query,
                        .why_not = flags->why_not,
                        .deadline = start_clock(invocation),
                        .seed = request->seed};
    return trace_run(invocation->arena, &setup, trace, &invocation->error);
}

static bool diagnose_alone(Invocation *invocation, const Flags *flags,
                           const NamedStatement *statement, const DiagnoseRequest *request,
                           FILE *stream, Diagnosis *diagnosis) {
    Arena *arena = invocation->arena;
    if (!diagnose_run(arena, request, diagnosis, &invocation->error))
        return false;
    Trace trace = {0};
    bool traced = (flags->trace || flags->why_not) && diagnosis->runs;
    if (traced && !run_trace(invocation, flags, request, &trace))
        return false;

    TextList notes = data_notes(request->data);
    if (invocation_wants(invocation, "json")) {
        json_t *json = diagnosis_to_json(diagnosis);
        for (int i = 0; i < diagnosis->findings.count; i++)
            finding_place_json(json_array_get(json_object_get(json, "findings"), i),
                               request->dialect, statement, statement->sql);
        json_object_set_new(json, "notes", text_list_to_json(notes));
        if (traced)
            json_object_set_new(json, "trace", trace_to_json(&trace));
        write_json(stream, json);
        return true;
    }
    Screen screen = screen_on(stream, arena);
    if (traced) {
        show_trace(&screen, &trace, flags->trace);
        fputc('\n', stream);
        diagnosis->result = (Excerpt){0};
    }
    show_diagnosis(&screen, diagnosis);
    show_list(&screen, _("How your data was read:"), notes);
    return true;
}

typedef struct {
    const Flags *flags;
    ChatOptions *chat;
    NamedStatements statements;
    bool is_many;            /* as they were given */
    DiagnoseRequest request; /* but for the query and the time */
} Job;

static Status diagnose_statement(Invocation *invocation, int index, const void *context) {
    static const Status STATUSES[] = {[STANDING_PROBLEMS] = STATUS_FOUND,
                                      [STANDING_VERIFIED] = STATUS_FINE,
                                      [STANDING_UNCHECKED] = STATUS_FINE,
                                      [STANDING_UNDECIDED] = STATUS_UNDECIDED};
    const Job *job = context;
    const Flags *flags = job->flags;
    const NamedStatement *statement = &job->statements.items[index];
    DiagnoseRequest request = job->request;
    request.query = statement->sql;
    request.deadline = start_clock(invocation);
    Diagnosis diagnosis = {0};
    /* A trace comes from the engine alone. */
    bool done =
        chat_wanted(job->chat) && !flags->trace && !flags->why_not && !job->is_many
            ? chat_run(invocation, job->chat, &request, invocation->output.stream, &diagnosis)
            : diagnose_alone(invocation, flags, statement, &request, invocation->output.stream,
                             &diagnosis);
    return done ? STATUSES[diagnosis.standing] : STATUS_FAILED;
}

static bool read_statements(Invocation *invocation, Job *job) {
    const char *path = invocation->arguments.items[invocation->arguments.count - 1];
    const Flags *flags = job->flags;
    if (!invocation_read_statements(invocation, path, &job->statements) ||
        job->statements.count == 1)
        return invocation->error.kind == ERROR_NONE;
    const ChatOptions *chat = job->chat;
    if (flags->reference || flags->expect || flags->goal || flags->why_not || chat->questions ||
        chat->interactive || chat->notes || chat->attachments)
        return invocation_read_statement(invocation, path);
    int count = job->statements.count;
    LIST_REMOVE_IF(each, &job->statements, !each->is_taken);
    if (job->statements.count < count)
        fprintf(stderr, "diagnose takes queries and writes, and passes over %s.\n",
                counted(invocation->arena, count - job->statements.count, "other statement"));
    job->is_many = true;
    return true;
}

static Status diagnose_files(Invocation *invocation, const Flags *flags, ChatOptions *chat) {
    Error *error = &invocation->error;
    Job job = {flags, chat,
               .request = {invocation->dialect, .goal = flags->goal, .hints = flags->hints,
                           .seed = invocation->seed, .lenient = invocation->lenient}};
    if (!read_statements(invocation, &job))
        return STATUS_FAILED;
    const NamedStatement *reference =
        flags->reference ? invocation_read_statement(invocation, flags->reference) : NULL;
    job.request.reference = reference ? reference->sql : NULL;
    job.request.expected = flags->expect ? invocation_read(invocation, flags->expect) : NULL;
    g_autoptr(Knowledge) knowledge = knowledge_open(flags->knowledge, error);
    g_autoptr(DataSet) data = error->kind == ERROR_NONE ? open_data(invocation, flags) : NULL;
    if (!data || !invocation_open_output(invocation))
        return STATUS_FAILED;
    job.request.schema = data_schema(data);
    job.request.data = data;
    job.request.knowledge = knowledge;
    /* Processes that run at once must not share a database file. */
    Split split = {data_is_connected(data) ? IN_THIS_PROCESS
                   : flags->data           ? 1
                                           : 0,
                   NO_SHARDS.shard};
    return job.is_many ? each_show(invocation, job.statements, &split, diagnose_statement, &job)
                       : diagnose_statement(invocation, 0, &job);
}

static Status run(Invocation *invocation) {
    Flags flags = {0};
    ChatOptions chat = {0};
    const GOptionEntry own[] = {
        REPEATED_OPTION("data", &flags.data, "FILE", "Your rows, as SQL, CSV or a SQLite database"),
        TEXT_OPTION("separator", &flags.separator, "CHAR",
                    "What parts the cells of that CSV, or the word tab"),
        TEXT_OPTION("dates", &flags.dates, "ORDER", "The order of its dates: dmy, mdy or ymd"),
        TEXT_OPTION("decimal", &flags.decimal, "MARK", "Its decimal mark, a point or a comma"),
        TEXT_OPTION("goal", &flags.goal, "TEXT", "What the query should do, in words"),
        TEXT_OPTION("reference", &flags.reference, "FILE", "A query that is right"),
        TEXT_OPTION("expect", &flags.expect, "FILE",
                    "The rows that it should return on your data, as CSV"),
        SWITCH_OPTION("hints", &flags.hints, "Show the place and the data, but withhold the fix"),
        SWITCH_OPTION("trace", &flags.trace, "Show the rows after each clause"),
        TEXT_OPTION("why-not", &flags.why_not, "CONDITION",
                    "Say where the rows that meet this condition are lost"),
        TEXT_OPTION("knowledge", &flags.knowledge, "DIR", "A folder of your own entries to cite"),
        {0},
    };
    const GOptionEntry *entries = chat_option_entries(invocation->arena, &chat, own);
    if (!invocation_parse(invocation, entries) || !check_flags(invocation, &flags) ||
        !chat_prepare(invocation, &chat, live_address(invocation) != NULL))
        return STATUS_FAILED;
    return diagnose_files(invocation, &flags, &chat);
}

const Command DIAGNOSE_COMMAND = {
    .name = "diagnose",
    .usage = "SCHEMA QUERY\nQUERY --data FILE\nQUERY --engine ADDRESS",
    .summary =
        "Says what is wrong with a query or a write, shows it on rows, and mends it.\n"
        "SCHEMA may be left out if the files of --data define the tables.\n"
        "With an address, --engine reads that database's schema and rows, and never writes there.",
    .example = "sqlattest diagnose schema.sql query.sql --data rows.sql",
    .formats = "text|json",
    .options = OPTION_ALL | OPTION_LENIENT | OPTION_LANGUAGE,
    .run = run,
};
