/* What a file holds, and how it would be loaded, for the user to settle what it leaves open. */
#include "app/server/job_file.h"
#include "app/server/routes.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/language.h"
#include "base/source.h"
#include "base/text.h"
#include "diagnose/dataset/report.h"
#include "diagnose/dataset/run.h"

enum { MOST_TEXT_BYTES = 64000 };

static json_t *problem_to_json(const Error *error, SheetChoice way_out, const char *column) {
    static const char *const NAMES[] = {
        [CHOICE_ENCODING] = "encoding", [CHOICE_SEPARATOR] = "separator",
        [CHOICE_DATES] = "dates",       [CHOICE_DECIMAL] = "decimal",
        [CHOICE_TYPE] = "type",         [CHOICE_HEADER] = "header",
        [CHOICE_AS_IS] = "as_is"};
    if (error->kind == ERROR_NONE)
        return json_null();
    /* The last two are switches, which can be offered with no question. */
    bool is_switch = way_out >= CHOICE_HEADER;
    json_t *problem =
        json_pack("{s:o, s:s*, s:s?, s:s*, s:s*}", "message", text_to_json(error->message), "hint",
                  *error->hint ? error->hint : NULL, "ask", is_switch ? NULL : NAMES[way_out],
                  "offer", is_switch ? NAMES[way_out] : NULL, "column", column);
    if (error->source)
        json_object_update_new(problem,
                               json_pack("{s:s, s:i}", "file", error->source->name, "line",
                                         source_position(error->source, error->span.start).line));
    return problem;
}

static json_t *reply_of(const char *kind, const char *encoding, json_t *problem) {
    return json_pack("{s:s, s:s?, s:b, s:o}", "kind", kind, "encoding", encoding, "cut_short",
                     false, "problem", problem ?: json_null());
}

/* Text */

static const char *kind_of(const DataFile *file, const Source *source) {
    if (data_file_is_script(source))
        return "script";
    return data_file_is_named_csv(file->name) || file->choices.separator || sheet_is_table(source)
               ? "csv"
               : "text";
}

static const char *encoding_of(const DataFile *file) {
    if (file->encoding && !data_file_has_mark(file))
        return file->encoding;
    return encoding_of_wide_text(file->bytes, file->size, &(Error){0}) ?: "UTF-8";
}

static json_t *describe_text(const DataFile *file, const Source *source) {
    json_t *reply = reply_of(kind_of(file, source), encoding_of(file), NULL);
    const char *end = source->length > MOST_TEXT_BYTES
                          ? g_utf8_prev_char(source->text + MOST_TEXT_BYTES + 1)
                          : source->text + source->length;
    json_object_update_new(reply,
                           json_pack("{s:s%, s:b}", "text", source->text,
                                     (size_t)(end - source->text), "cut_short", *end != '\0'));
    return reply;
}

static json_t *guess_to_json(const EncodingGuess *guess) {
    return json_pack("{s:s, s:s}", "name", guess->name, "sample", guess->sample);
}

static json_t *ask_for_encoding(const DataFile *file, const Error *error) {
    if (file->encoding)
        return problem_to_json(error, CHOICE_ENCODING, NULL);
    Error question = {0};
    error_at(&question, ERROR_INPUT, error->source, error->span,
             _("the file is not in UTF-8, and does not say which encoding it is in"));
    error_hint(&question, _("choose the one in which its text reads right"));
    return problem_to_json(&question, CHOICE_ENCODING, NULL);
}

static json_t *describe_undecoded(Job *job, const DataFile *file, const Error *error) {
    bool is_unicode =
        data_file_has_mark(file) || encoding_of_wide_text(file->bytes, file->size, &(Error){0});
    if (!is_unicode && memchr(file->bytes, '\0', file->size))
        return reply_of("binary", NULL, problem_to_json(error, CHOICE_NONE, NULL));
    /* What is ASCII in it is enough to tell the kind. */
    const char *rough =
        text_valid(job->arena, file->bytes, (gssize)MIN(file->size, MOST_TEXT_BYTES));
    json_t *reply = reply_of(kind_of(file, source_from_text(job->arena, file->name, rough)), NULL,
                             is_unicode ? problem_to_json(error, CHOICE_NONE, NULL)
                                        : ask_for_encoding(file, error));
    EncodingGuesses guesses =
        is_unicode ? (EncodingGuesses){0} : encoding_guess(job->arena, file->bytes, file->size);
    json_object_set_new(reply, "encodings", LIST_TO_JSON(guesses, guess_to_json));
    return reply;
}

/* Tables */

static json_t *report_to_json(const SheetReport *report, const Error *error) {
    json_t *columns = json_array();
    for (int i = 0; i < report->rows.width; i++)
        json_array_append_new(columns, json_pack("{s:s, s:s}", "name", report->rows.names[i],
                                                 "type", choice_type_name(report->kinds[i])));
    json_auto_t *result = data_result_to_json(&report->rows);
    return json_pack("{s:s?, s:s, s:s?, s:s?, s:b, s:o, s:O, s:i, s:o, s:o}", "table",
                     report->table, "separator", (char[]){report->separator, '\0'}, "dates",
                     choice_dates_name(report->dates), "decimal",
                     choice_decimal_name(report->decimal), "header", report->has_header, "columns",
                     columns, "rows", json_object_get(result, "rows"), "row_count",
                     report->row_count, "notes", text_list_to_json(report->notes), "problem",
                     problem_to_json(error, report->way_out, report->column));
}

/* No engine's server is needed to tell how a file is read, so none is started. */
static json_t *try_loading(Job *job, DataFile file) {
    SheetReport report = {job->arena};
    DataSetup setup = {job_dialect(job), .deadline = job->deadline,
                       .mebibytes = MOST_LOADED_MEBIBYTES};
    file.report = &report;
    LIST_PUSH(job->arena, &setup.files, file);
    const json_t *others = job_member(job, job->request, "beside", JSON_ARRAY, OPTIONAL);
    for (size_t i = 0; i < json_array_size(others); i++)
        if (job_read_file(job, json_array_get(others, i), &file))
            LIST_PUSH(job->arena, &setup.files, file);
    if (job_refused(job))
        return NULL;
    Error error = {0};
    data_close(data_open(job->arena, &setup, &error));
    /* A fault of the other files is not this one's. */
    if (!report.table && setup.files.count > 1) {
        error = (Error){0};
        setup.files.count = 1;
        data_close(data_open(job->arena, &setup, &error));
    }
    /* What is not modelled here, the engine may well load. */
    return report_to_json(&report, error.kind == ERROR_UNMODELLED ? &(Error){0} : &error);
}

/* The start of a file may end within a character, which must not count against its encoding. */
static void drop_split_character(Job *job, DataFile *file) {
    enum { LONGEST_CHARACTER = 4 };
    for (size_t cut = 0; cut < MIN(file->size, LONGEST_CHARACTER); cut++) {
        DataFile shorter = *file;
        shorter.size -= cut;
        if (data_file_decode(job->arena, &shorter, NULL, &(Error){0})) {
            *file = shorter;
            return;
        }
    }
    /* In no older encoding does a character go on with a byte below the digits. */
    for (size_t end = file->size; end > 0; end--)
        if ((unsigned char)file->bytes[end - 1] < '0') {
            file->size = end;
            return;
        }
}

json_t *job_preview(Job *job) {
    const json_t *object = job_member(job, job->request, "file", JSON_OBJECT, REQUIRED);
    DataFile file;
    Error error = {0};
    if (!job_read_file(job, object, &file))
        return NULL;
    if (data_file_is_database(&file))
        return reply_of("database", NULL, NULL);
    if (data_file_is_archive(&file, &error))
        return reply_of("binary", NULL, problem_to_json(&error, CHOICE_NONE, NULL));
    if (member_is_true(job->request, "partial"))
        drop_split_character(job, &file);
    const Source *source = data_file_decode(job->arena, &file, NULL, &error);
    if (!source)
        return describe_undecoded(job, &file, &error);
    json_auto_t *reply = describe_text(&file, source);
    if (g_str_equal(member_text(reply, "kind"), "csv") &&
        !member_is_true(job->request, "text_only"))
        json_object_update_new(reply, try_loading(job, file));
    return job_refused(job) ? NULL : json_incref(reply);
}
