#include "app/cli/diagnose/card.h"
#include "app/cli/diagnose/show_grades.h"
#include "app/cli/each.h"
#include "base/files.h"
#include "base/json.h"
#include "base/regex.h"

enum { MOST_SHOWN_FINDINGS = 3 };

typedef struct {
    const char *feedback;
    const char *student;
    const char *only;
    const char *knowledge;
    SplitFlags split;
} Flags;

typedef struct {
    const Gradebook *book;
    const Knowledge *knowledge;
} Job;

/* Marking */

static const char *describe_findings(Arena *arena, const Marking *mark) {
    g_autofree char *text = NULL;
    size_t size = 0;
    Screen screen = {open_memstream(&text, &size), arena};
    for (int i = 0; i < MIN(mark->findings.count, MOST_SHOWN_FINDINGS); i++) {
        fputc('\n', screen.stream);
        show_finding(&screen, mark->answer, &mark->findings.items[i]);
    }
    fclose(screen.stream);
    return arena_strdup(arena, text);
}

/* Each answer has its own copy of the rows, so nothing that it does can reach the next. */
static Status mark_one(Invocation *invocation, int index, const void *context) {
    const Job *job = context;
    const Course *course = job->book->course;
    const Grade *grade = job->book->grades.items[index];
    Arena *arena = invocation->arena;
    g_autoptr(DataSet) data = course_open_data(
        course, arena, (Deadline){.cancelled = invocation->interrupted}, &invocation->error);
    if (!data)
        return STATUS_FAILED;
    MarkRequest request = {
        course,          grade->exercise,
        grade->answer,   data,
        job->knowledge,  deadline_after(invocation->timeout, invocation->interrupted),
        invocation->seed};
    Marking mark = mark_answer(arena, &request);
    write_json(invocation->output.stream,
               json_pack("{s:o, s:o}", "mark", mark_to_json(&mark), "feedback",
                         text_to_json(describe_findings(arena, &mark))));
    return STATUS_FINE;
}

static void enter(const Gradebook *book, Grade *grade, const WorkOutcome *outcome) {
    json_t *reply = arena_own_json(book->arena, json_loads(outcome->output, JSON_ALLOW_NUL, NULL));
    if (reply) {
        gradebook_enter(book, grade, json_incref(json_object_get(reply, "mark")),
                        member_text_or_empty(reply, "feedback"));
        return;
    }
    Marking failed = {MARK_UNDECIDED, _("The marking of this answer failed.")};
    gradebook_enter(book, grade, mark_to_json(&failed), "");
    fprintf(stderr, "%s: %s", grade->exercise->id, outcome->complaint ?: "\n");
}

static bool mark_all(Invocation *invocation, const Flags *flags, const Gradebook *book) {
    Split split = {0};
    g_autoptr(Knowledge) knowledge = knowledge_open(flags->knowledge, &invocation->error);
    if (!knowledge || !split_read(&flags->split, &split, &invocation->error))
        return false;
    IntList indexes = {0};
    for (int i = 0; i < book->grades.count; i++)
        if (!book->grades.items[i]->mark)
            LIST_PUSH(invocation->arena, &indexes, i);
    WorkOutcome *outcomes = ARENA_ARRAY(invocation->arena, WorkOutcome, book->grades.count);
    if (!each_run(invocation, indexes, split.jobs, mark_one, &(Job){book, knowledge}, outcomes))
        return false;
    LIST_FOREACH (index, indexes)
        enter(book, book->grades.items[*index], &outcomes[*index]);
    return true;
}

/* Output */

/* A name from a sheet can be another's but for its case. */
static const char *file_name_of(Arena *arena, const Student *student, GHashTable *taken) {
    const char *stem = student_file_stem(arena, student_label(arena, student));
    const char *name = arena_printf(arena, "%s.txt", stem);
    for (int i = 2; !g_hash_table_add(taken, arena_take(arena, g_utf8_casefold(name, -1))); i++)
        name = arena_printf(arena, "%s (%d).txt", stem, i);
    return name;
}

static bool write_feedback(Invocation *invocation, const char *folder, const Gradebook *book) {
    Arena *arena = invocation->arena;
    GHashTable *taken = arena_new_table(arena, g_str_hash, g_str_equal);
    for (int i = 0; i < book->roster->students.count; i++) {
        const char *path =
            path_join(arena, folder, file_name_of(arena, book->roster->students.items[i], taken));
        if (!invocation_may_write(invocation, path) ||
            !file_write(path, gradebook_feedback(book, i), &invocation->error))
            return false;
    }
    return true;
}

static void write_marks(const Invocation *invocation, const Gradebook *book) {
    FILE *stream = invocation->output.stream;
    Screen screen = screen_on(stream, invocation->arena);
    if (invocation_wants(invocation, "json")) {
        write_json(stream, gradebook_to_json(book));
        return;
    }
    if (invocation_wants(invocation, "gradescope"))
        write_json(stream, gradebook_to_gradescope(book, 0));
    else if (invocation_wants(invocation, "csv"))
        gradebook_write_answers(book, stream);
    else if (invocation_wants(invocation, "gradebook"))
        gradebook_write_points(book, stream);
    else if (book->roster->students.count == 1)
        fputs(gradebook_feedback(book, 0), stream);
    else {
        show_grades(&screen, book);
        return;
    }
    /* Those forms have no place for notes, or go to a student. */
    screen = screen_on(stderr, invocation->arena);
    show_list(&screen, _("Notes:"), gradebook_notes(book));
}

static Status status_of(const Gradebook *book) {
    Tally tally = gradebook_tally(book, GRADEBOOK_ALL, GRADEBOOK_ALL);
    for (MarkKind kind = MARK_LUCKY; kind < MARK_UNDECIDED; kind++)
        if (tally.counts[kind] > 0)
            return STATUS_FOUND;
    return tally.counts[MARK_UNDECIDED] > 0 ? STATUS_UNDECIDED : STATUS_FINE;
}

/* The command */

/* What is written among the inputs could replace an answer, or be taken for one the next time. */
static bool check_target(Invocation *invocation, const char *path) {
    TextList inputs = invocation->arguments;
    /* In a folder of answers, such a file is never read. */
    if (path && regex_matches(path, "(?i)\\.(csv|json)$"))
        inputs.count = 1;
    LIST_FOREACH (input, inputs) {
        if (path && !g_str_equal(path, "-") &&
            !regex_matches(path_relative(invocation->arena, *input, path), "\\A\\.\\.(?:/|\\z)"))
            return error_set(&invocation->error, ERROR_INPUT,
                             "%s lies within the input %s: write it elsewhere", path, *input);
    }
    return true;
}

static bool check_flags(Invocation *invocation, const Flags *flags) {
    int count = invocation->arguments.count;
    if (count != 2 && (count != 1 || flags->feedback || invocation->format_given))
        return invocation_fail_usage(invocation, "an exercise set and the answers");
    const char *output = invocation->output_path ?: "";
    if (!invocation->format_given && regex_matches(output, "(?i)\\.csv$"))
        invocation->format = "csv";
    else if (!invocation->format_given && regex_matches(output, "(?i)\\.json$"))
        invocation->format =
            regex_matches(output, "(?:^|/)results\\.json$") ? "gradescope" : "json";
    return check_target(invocation, flags->feedback) &&
           check_target(invocation, invocation->output_path);
}

static bool read_roster(Invocation *invocation, const Flags *flags, Roster *roster) {
    const char *path = invocation->arguments.items[1];
    if (!roster_read(roster, path, flags->student, &invocation->error))
        return false;
    if (roster->students.count == 1 ||
        (!flags->student && !invocation_wants(invocation, "gradescope")))
        return true;
    error_set(&invocation->error, ERROR_INPUT, "%s is for one student, but %s holds %d",
              flags->student ? "--student" : "Gradescope's file", path, roster->students.count);
    return error_hint(&invocation->error, "give one student's folder, with --student NAME");
}

static Status grade(Invocation *invocation, const Flags *flags, const Course *course,
                    const Course *part) {
    Roster roster = {invocation->arena, course, invocation->encoding, part};
    if (!read_roster(invocation, flags, &roster) ||
        (flags->feedback && !folder_make(flags->feedback, &invocation->error)))
        return STATUS_FAILED;
    Gradebook book = gradebook_open(invocation->arena, &roster);
    if (!mark_all(invocation, flags, &book) ||
        (flags->feedback && !write_feedback(invocation, flags->feedback, &book)))
        return STATUS_FAILED;
    write_marks(invocation, &book);
    return status_of(&book);
}

static Status run(Invocation *invocation) {
    Flags flags = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("feedback", &flags.feedback, "DIR",
                    "Write a file for each student, with hints but no solution"),
        TEXT_OPTION("only", &flags.only, "LIST", "Take just these exercises, such as 1-5,8"),
        TEXT_OPTION("student", &flags.student, "NAME", "Take all of ANSWERS as this student's"),
        TEXT_OPTION("knowledge", &flags.knowledge, "DIR", "A folder of your own entries to cite"),
        TEXT_OPTION("jobs", &flags.split.jobs, "N", "Answers to mark at once (one for each core)"),
        {0},
    };
    if (!invocation_parse(invocation, own) || !check_flags(invocation, &flags))
        return STATUS_FAILED;
    CourseSetup setup = {.folder = invocation->arguments.items[0],
                         .encoding = invocation->encoding,
                         .deadline.cancelled = invocation->interrupted,
                         .seconds = MAX(invocation->timeout, DEFAULT_TIMEOUT),
                         .throwaways = invocation->throwaways};
    const Course *course = course_load(invocation->arena, &setup, &invocation->error);
    const Course *part = course && flags.only ? course_select(invocation->arena, course, flags.only,
                                                              &invocation->error)
                                              : course;
    if (!part || !invocation_open_output(invocation))
        return STATUS_FAILED;
    if (invocation->arguments.count == 2)
        return grade(invocation, &flags, course, part);
    fputs(roster_blank_sheet(invocation->arena, part), invocation->output.stream);
    Screen screen = screen_on(stderr, invocation->arena);
    show_list(&screen, _("Notes:"), course->notes);
    return STATUS_FINE;
}

const Command GRADE_COMMAND = {
    .name = "grade",
    .usage = "SET ANSWERS\nSET",
    .summary =
        "Marks a class's answers to a set of exercises, and groups them by mistake.\n"
        "ANSWERS is a folder, a file of named answers, or a CSV file; --timeout is for each "
        "answer.\nWith no ANSWERS it checks the set, and prints a sheet of the tasks to hand "
        "out.",
    .example = "sqlattest grade examples/course examples/class --only 14-16 -o marks.csv",
    .formats = "text|json|csv|gradebook|gradescope",
    .options = (OPTION_ALL & ~(OPTION_ENGINE | OPTION_DIALECT)) | OPTION_LANGUAGE,
    .run = run,
};
