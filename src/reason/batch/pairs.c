#include "reason/batch/pairs.h"

#include "base/json.h"
#include "base/source.h"

#include <math.h>

struct Pairs {
    const PairInput *input;
    Lines *lines; /* NULL for answers */
    int64_t seen; /* in all shards */
};

Pairs *pairs_open(const PairInput *input, Error *error) {
    Lines *lines = input->path ? lines_open(input->path, error) : NULL;
    return input->path && !lines ? NULL : g_memdup2(&(Pairs){input, lines}, sizeof(Pairs));
}

void pairs_close(Pairs *pairs) {
    if (pairs)
        lines_close(pairs->lines);
    g_free(pairs);
}

/* The error's own place would be in line 1 of the line. */
static bool decode_line(Arena *arena, Line *line, const char *encoding, Error *problem) {
    Error fault = {0};
    const Source *text = source_decode_file(arena, "", line->bytes, line->size, encoding, &fault);
    if (text) {
        *line = (Line){text->text, text->length, line->number};
        return true;
    }
    error_set(problem, ERROR_INPUT, "the line is not JSON at column %d: %s",
              source_position(fault.source, fault.span.start).column, fault.message);
    return error_hint(problem, "%s", fault.hint);
}

static json_t *parse_object(Line line, Error *problem) {
    const size_t flags = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    json_error_t fault;
    json_t *json = json_loadb(line.bytes, line.size, flags, &fault);
    /* A field that is not ours may hold a number too large for an integer. */
    if (!json && json_error_code(&fault) == json_error_numeric_overflow)
        json = json_loadb(line.bytes, line.size, flags | JSON_DECODE_INT_AS_REAL, &fault);
    if (json_is_object(json))
        return json;
    if (json)
        error_set(problem, ERROR_INPUT, "the line is not a JSON object");
    else
        error_set(problem, ERROR_INPUT, "the line is not JSON at column %d: %s", fault.column,
                  fault.text);
    if (line.bytes[0] == '[')
        error_hint(problem, "jq -c '.[]' turns an array into JSON Lines");
    error_hint(problem, "give one object a line, with the texts schema, left and right");
    json_decref(json);
    return NULL;
}

static bool is_plain_text(const json_t *json) {
    return json_is_string(json) && strlen(json_string_value(json)) == json_string_length(json);
}

/* NULL if there is none. Data frames write the number 7 as 7.0. */
static json_t *read_id(json_t *id, Error *problem) {
    const double exact_up_to = 0x1p53;
    double number = json_real_value(id);
    if (is_plain_text(id) || json_is_integer(id))
        return json_incref(id);
    if (json_is_real(id) && number == trunc(number) && fabs(number) < exact_up_to)
        return json_integer((json_int_t)number);
    if (id && !json_is_null(id))
        error_set(problem, ERROR_INPUT, "`id` must be text or a whole number of up to 15 digits");
    return NULL;
}

static const Dialect *read_dialect(const json_t *name, Error *problem) {
    g_autofree char *text = g_strdup(is_plain_text(name) ? json_string_value(name) : "");
    const Dialect *dialect = dialect_find(g_strstrip(text));
    if (!dialect && name && !json_is_null(name)) {
        error_set(problem, ERROR_INPUT, "`dialect` must be sqlite, postgres or mysql");
        error_hint(problem, "--dialect overrides it");
    }
    return dialect;
}

static const Source *read_part(Arena *arena, const json_t *record, const char *name,
                               Error *problem) {
    const json_t *text = json_object_get(record, name);
    if (is_plain_text(text))
        return source_decode(arena, name, json_string_value(text), json_string_length(text),
                             problem);
    error_set(problem, ERROR_INPUT, "`%s` %s", name, text ? "must be SQL text" : "is missing");
    return NULL;
}

static void read_record(Line line, const char *encoding, Arena *arena, Pair *pair) {
    static const char *const NAMES[PART_COUNT] = {"schema", "left", "right"};
    json_auto_t *record = decode_line(arena, &line, encoding, &pair->problem)
                              ? parse_object(line, &pair->problem)
                              : NULL;
    json_t *id = read_id(json_object_get(record, "id"), &pair->problem);
    pair->id = id ? id : json_sprintf("line %" G_GINT64_FORMAT, line.number);
    pair->line = line.number;
    if (!pair->dialect)
        pair->dialect = read_dialect(json_object_get(record, "dialect"), &pair->problem);
    for (int i = 0; i < PART_COUNT; i++)
        pair->parts[i] = read_part(arena, record, NAMES[i], &pair->problem);
}

static void read_answer(const PairInput *input, const char *path, Arena *arena, Pair *pair) {
    pair->id = text_to_json(path);
    pair->parts[PART_SCHEMA] = input->schema;
    pair->parts[PART_LEFT] = input->reference;
    pair->parts[PART_RIGHT] = source_read_as(arena, path, input->encoding, &pair->problem);
}

/* Moves to the shard's next pair, and for JSON Lines gives its line. */
static ReadStatus advance(Pairs *pairs, bool patient, Line *line, Error *error) {
    const PairInput *input = pairs->input;
    ReadStatus status = READ_DONE;
    do {
        if (pairs->lines)
            status = lines_read(pairs->lines, patient, line, error);
        else if (pairs->seen == input->answers.count)
            status = READ_END;
    } while (status == READ_DONE && pairs->seen++ % input->shard.count != input->shard.index - 1);
    if (status == READ_END && pairs->seen == 0)
        error_set(error, ERROR_INPUT, "the input holds no pairs");
    return status;
}

ReadStatus pairs_read(Pairs *pairs, bool patient, Arena *arena, Pair *pair, Error *error) {
    const PairInput *input = pairs->input;
    Line line = {0};
    ReadStatus status = advance(pairs, patient, &line, error);
    *pair = (Pair){.dialect = input->dialect};
    if (status == READ_DONE && pairs->lines)
        read_record(line, input->encoding, arena, pair);
    else if (status == READ_DONE)
        read_answer(input, input->answers.items[pairs->seen - 1], arena, pair);
    return status;
}

int64_t pairs_count(const PairInput *input) {
    const char *path = input->path;
    if (path && (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return 0;
    Error ignored = {0}; /* the real pass reports it */
    g_autoptr(Pairs) pairs = pairs_open(input, &ignored);
    int64_t count = 0;
    while (pairs && advance(pairs, true, &(Line){0}, &ignored) == READ_DONE)
        count++;
    return count;
}
