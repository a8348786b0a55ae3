#include "app/cli/batch_command.h"
#include "app/cli/show_diff.h"
#include "engine/schemas/markers.h"
#include "engine/schemas/reading.h"
#include "project/statements/renaming.h"
#include "sql/syntax/parse.h"

enum { LARGEST_BOUND = 1000 };

static const Status STATUSES[] = {[VERDICT_SAME] = STATUS_FINE,
                                  [VERDICT_DIFFER] = STATUS_FOUND,
                                  [VERDICT_OPEN] = STATUS_UNDECIDED,
                                  [VERDICT_UNKNOWN] = STATUS_UNDECIDED};

/* What sets the right side apart, as it was typed. */
typedef struct {
    const char *dialect;
    const char *schema;
    const char *engine;
    const char *migration;
} RightFlags;

typedef struct {
    DiffOptions options;
    const char *smt_path;
    Package packages[MOST_SUBJECTS]; /* the right's dialect and schema are NULL if they are the
                                        left's */
    const char *right_engine;
    const Source *migration;
} Job;

static bool read_options(const char *rows, const char *compare, DiffOptions *options,
                         Error *error) {
    int64_t bound = g_strcmp0(rows, "all") == 0 ? ALL_ROWS : 0;
    if (bound != ALL_ROWS && !parse_number("--rows", rows, 1, LARGEST_BOUND, &bound, error))
        return error_hint(error, "`all` accepts only a proof with no bound");
    options->rows = (int)bound;
    return comparison_parse(compare, &options->comparison) ||
           error_set(error, ERROR_INPUT, "--compare takes auto, bag, set or list, not `%s`",
                     compare);
}

static bool write_smt(Workspace *workspace, const DiffOptions *options, const char *path,
                      Error *error) {
    const char *script = diff_to_smt(workspace, options, error);
    g_auto(Output) output = {0};
    if (!script || !output_open(&output, path, error))
        return false;
    fputs(script, output.stream);
    return output_commit(&output, error);
}

/* One pair */

/* Two plain files of one dialect mean the same by the same name, and nothing else. */
static const Source *right_sql(Arena *arena, const Job *job, const NamedStatement *left,
                               const NamedStatement *right) {
    const Dialect *dialect = job->packages[0].dialect, *other = job->packages[1].dialect;
    bool has_label = !span_is_empty(left->label) || !span_is_empty(right->label);
    return has_label || other
               ? parameters_align(arena, other ?: dialect, right->sql, dialect, left->sql).sql
               : right->sql;
}

/* If the left is replayed on a server, so is the right. */
static bool open_right_engine(Invocation *invocation, const Job *job, Side *right) {
    const Dialect *dialect = right->dialect ?: job->packages[0].dialect;
    bool follows = invocation->engine && (right->dialect || right->schema) && !job->migration &&
                   invocation->throwaways && !dialect_has(dialect, IS_EMBEDDED);
    const char *address = job->right_engine ?: follows ? dialect->full_name : NULL;
    if (address)
        right->engine = arena_own(
            invocation->arena,
            throwaways_open_address(invocation->throwaways, address,
                                    deadline_after(DEFAULT_TIMEOUT, invocation->interrupted),
                                    &invocation->error),
            (GDestroyNotify)engine_close);
    return !address || right->engine;
}

static bool set_up(Invocation *invocation, const Job *job, const NamedStatement *left,
                   const NamedStatement *right, Setup *setup) {
    Side second = {job->packages[1].dialect, job->packages[1].schema,
                   right ? right_sql(invocation->arena, job, left, right) : NULL};
    if (!invocation_open_engine(invocation) || !open_right_engine(invocation, job, &second) ||
        !invocation_setup(
            invocation,
            (Side){job->packages[0].dialect, job->packages[0].schema, left ? left->sql : NULL},
            setup))
        return false;
    setup->sides[1] = second;
    setup->migration = job->migration;
    return true;
}

static Status diff_pair(Invocation *invocation, const Job *job, const NamedStatement *left,
                        const NamedStatement *right) {
    Error *error = &invocation->error;
    Setup setup = {0};
    g_autoptr(Workspace) workspace = set_up(invocation, job, left, right, &setup)
                                         ? workspace_open(invocation->arena, &setup, error)
                                         : NULL;
    if (!workspace || (job->smt_path && !write_smt(workspace, &job->options, job->smt_path, error)))
        return STATUS_FAILED;
    if (g_strcmp0(job->smt_path, "-") == 0)
        return STATUS_FINE;
    Diff diff = {0};
    if (!invocation_open_output(invocation) || !diff_run(workspace, &job->options, &diff, error))
        return STATUS_FAILED;
    statement_note_lists(invocation->arena, left,
                         diff.bound > 0 ? &diff.assumptions : &(TextList){0});
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    const char *names[] = {left->sql->name, right->sql->name};
    if (strcmp(names[0], names[1]) == 0 && !workspace_has_one_schema(workspace))
        names[1] = arena_printf(invocation->arena, "%s, %s,", names[1],
                                job->migration ? "once migrated" : "on the right");
    if (invocation_wants(invocation, "json"))
        write_json(screen.stream, diff_to_json(&diff));
    else
        show_diff(&screen, &diff, workspace->schema->is_written ? "statements" : "queries", names);
    return STATUSES[diff.verdict];
}

/* Statements are paired by their names, and in folders by those of their files too. */
static Status diff_namesakes(Invocation *invocation, int index, const void *context) {
    const Job *job = context;
    const NamedStatement *left = &job->packages[0].statements.items[index], *right = NULL;
    g_autofree char *file = g_path_get_basename(left->file->name);
    LIST_FOREACH (each, job->packages[1].statements)
        if (strcmp(each->name, left->name) == 0 &&
            (!right ||
             g_str_has_suffix(each->file->name, arena_printf(invocation->arena, "/%s", file))))
            right = each;
    if (right)
        return diff_pair(invocation, job, left, right);
    error_set(&invocation->error, ERROR_INPUT, "%s has no statement `%s`",
              invocation->arguments.items[2], left->name);
    return STATUS_FAILED;
}

/* A migration alone */

static void show_migration(const Screen *screen, const Diff *diff, const Error *fault) {
    if (diff->verdict == VERDICT_DIFFER) {
        g_autofree char *complaint = error_format(fault);
        show_heading(screen, "The migration fails on this database:");
        show_example(screen, &diff->example);
        fprintf(screen->stream, "\n%s", text_printable(screen->arena, complaint, "\n"));
    } else if (diff->verdict == VERDICT_SAME) {
        show_heading(screen, "No rows can make the migration fail: it has no statement that tests "
                             "or converts them.");
    } else {
        show_heading(screen, "Unknown: %s.", diff->reason);
    }
    show_list(screen, "Assuming:", diff->assumptions);
    show_list(screen, "Warnings:", diff->warnings);
}

static Status check_migration(Invocation *invocation, const Job *job) {
    Setup setup = {0};
    Diff diff = {0};
    Error fault = {0};
    if (!set_up(invocation, job, NULL, NULL, &setup) || !invocation_open_output(invocation) ||
        !migration_check(invocation->arena, &setup, &diff, &fault, &invocation->error))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    json_auto_t *json = diff_to_json(&diff);
    if (diff.verdict == VERDICT_DIFFER)
        json_object_set_new(json, "failure", error_to_json(&fault));
    if (invocation_wants(invocation, "json"))
        write_json(screen.stream, json_incref(json));
    else
        show_migration(&screen, &diff, &fault);
    return STATUSES[diff.verdict];
}

/* The command line */

static bool read_right_dialect(Invocation *invocation, const RightFlags *flags, Package *right) {
    const char *address = flags->engine ?: flags->schema;
    if (flags->dialect)
        right->dialect = dialect_find(flags->dialect);
    else
        right->dialect = throwaway_dialect(flags->engine) ?: schema_address_dialect(address ?: "");
    if (flags->dialect && !right->dialect)
        return error_set(&invocation->error, ERROR_INPUT,
                         "--right-dialect takes sqlite, postgres or mysql, not `%s`",
                         flags->dialect);
    return !flags->migration || !(right->dialect || flags->schema || flags->engine) ||
           error_set(&invocation->error, ERROR_INPUT,
                     "--migration makes the right side, so it goes with no other --right option");
}

/* A folder of migrations is applied anew in the other dialect. */
static bool read_right(Invocation *invocation, const RightFlags *flags, Job *job) {
    TextList paths = invocation->arguments;
    const Dialect *left = invocation->dialect;
    Package *right = &job->packages[1];
    const char *schema = flags->schema
                             ?: right->dialect && g_file_test(paths.items[0], G_FILE_TEST_IS_DIR)
                                ? paths.items[0]
                                : NULL;
    invocation->dialect = right->dialect ?: left;
    right->schema = schema ? invocation_read_schema(invocation, schema) : NULL;
    if (paths.count > 2 && strcmp(paths.items[1], paths.items[2]) == 0 && !right->dialect)
        right->statements = job->packages[0].statements;
    else if (paths.count > 2 && invocation->error.kind == ERROR_NONE)
        invocation_read_statements(invocation, paths.items[2], &right->statements);
    invocation->dialect = left;
    const Source *migration =
        flags->migration ? invocation_read(invocation, flags->migration) : NULL;
    job->migration = migration ? markers_up(invocation->arena, migration) : NULL;
    job->right_engine = flags->engine;
    return invocation->error.kind == ERROR_NONE;
}

static bool read_left(Invocation *invocation, const RightFlags *flags, Package *left) {
    if (invocation->arguments.count == 3)
        return invocation_read_package(invocation, left);
    if (invocation->arguments.count != 1 || !flags->migration)
        return invocation_fail_usage(invocation, flags->migration
                                                     ? "a schema, with two statements or none"
                                                     : "a schema and two queries");
    left->schema = invocation_read_schema(invocation, invocation->arguments.items[0]);
    bool is_read = left->schema && invocation_open_engine(invocation);
    left->dialect = invocation->dialect;
    return is_read;
}

static Status diff_files(Invocation *invocation, const RightFlags *flags,
                         const SplitFlags *split_flags, Job *job) {
    Split split;
    if (!split_read(split_flags, &split, &invocation->error) ||
        !read_right_dialect(invocation, flags, &job->packages[1]) ||
        !read_left(invocation, flags, &job->packages[0]) || !read_right(invocation, flags, job))
        return STATUS_FAILED;
    NamedStatements lefts = job->packages[0].statements, rights = job->packages[1].statements;
    if (lefts.count == 0)
        return check_migration(invocation, job);
    if (lefts.count == 1 && rights.count == 1)
        return diff_pair(invocation, job, lefts.items, rights.items);
    if (job->smt_path || rights.count == 1) {
        invocation_read_statement(invocation, invocation->arguments.items[lefts.count > 1 ? 1 : 2]);
        return STATUS_FAILED;
    }
    return lefts.count == 1 ? diff_namesakes(invocation, 0, job)
                            : each_show(invocation, lefts, &split, diff_namesakes, job);
}

static Status run(Invocation *invocation) {
    const char *rows = NULL;
    const char *compare = NULL;
    Job job = {0};
    BatchFlags batch = {0};
    RightFlags right = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("rows", &rows, "N|all",
                    "The bound of a proof that needs one (3 or more); all accepts none"),
        TEXT_OPTION("compare", &compare, "auto|bag|set|list",
                    "How results compare (auto: in order if the left query sorts)"),
        TEXT_OPTION("right-dialect", &right.dialect, "NAME",
                    "For a port: one of sqlite|postgres|mysql"),
        TEXT_OPTION("right-schema", &right.schema, "FILE", "The right statement's own schema"),
        TEXT_OPTION("right-engine", &right.engine, "ADDRESS",
                    "Where the right statement is replayed"),
        TEXT_OPTION("migration", &right.migration, "FILE",
                    "A script that runs before the right statement; alone, can it fail?"),
        TEXT_OPTION("emit-smt", &job.smt_path, "FILE",
                    "Also write the constraints as SMT-LIB; with -, write only those"),
        TEXT_OPTION("batch", &batch.path, "FILE",
                    "Pairs as JSON Lines, with id, dialect, schema, left and right"),
        TEXT_OPTION("jobs", &batch.split.jobs, "N",
                    "How many pairs to compare at once (one for each core)"),
        TEXT_OPTION("shard", &batch.split.shard, "K/N", "Compare only the Kth of every N pairs"),
        {0},
    };
    if (!invocation_parse(invocation, own) ||
        !read_options(rows, compare, &job.options, &invocation->error) ||
        !invocation_may_write(invocation, job.smt_path))
        return STATUS_FAILED;
    bool is_batch = batch_is_wanted(invocation, &batch);
    bool has_two_sides = right.dialect || right.schema || right.engine || right.migration;
    if (is_batch && job.smt_path)
        error_set(&invocation->error, ERROR_INPUT, "--emit-smt takes one pair, not a batch");
    if (has_two_sides && (is_batch || job.smt_path))
        error_set(&invocation->error, ERROR_INPUT,
                  "a port or a migration goes with neither a batch nor --emit-smt");
    if (right.engine && !invocation->throwaways)
        error_set(&invocation->error, ERROR_INPUT, "--right-engine does not go with --engine none");
    if (invocation->error.kind != ERROR_NONE)
        return STATUS_FAILED;
    return is_batch ? batch_diff(invocation, &batch, &job.options)
                    : diff_files(invocation, &right, &batch.split, &job);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .usage = "SCHEMA LEFT RIGHT\nSCHEMA REFERENCE ANSWER...\nSCHEMA --migration FILE\n--batch FILE",
    .summary =
        "Finds a small database on which two statements differ, or proves that there is none.\n"
        "With many pairs, --timeout is for each, and --output makes the run resumable.",
    .example = "sqlattest diff schema.sql old.sql new.sql",
    .formats = "text|json|jsonl|csv|junit",
    .options = OPTION_ALL | OPTION_LENIENT,
    .run = run,
};
