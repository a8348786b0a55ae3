/*
 * Exercises. `serve` has run every reference at its start, so a job only reads the set's files.
 * What goes wrong with those may quote a reference, so it is logged, and never sent.
 */
#include "app/server/job_course.h"

#include "app/server/routes.h"
#include "base/json.h"
#include "base/source.h"
#include "diagnose/course/mark.h"
#include "diagnose/course/roster.h"

static const char DATA_ID[] = "course";

/* The set */

static const Course *open_course(Job *job) {
    const char *folder = member_text(job->settings, "exercises");
    if (!folder)
        refuse(&job->refusal, REFUSAL_NOT_FOUND, _("the server offers no exercises"));
    if (job_refused(job))
        return NULL;
    Error error = {0};
    job->course = job->course ?: course_read(job->arena, &(CourseSetup){folder}, &error);
    if (!job->course) {
        g_autofree char *message = error_format(&error);
        fputs(message, stderr);
        refuse(&job->refusal, REFUSAL_SYSTEM, _("the server cannot read its exercises"));
    }
    return job->course;
}

/* `course` may be NULL if the job is refused. */
static const Exercise *find_exercise(Job *job, const Course *course, const char *id) {
    if (job_refused(job))
        return NULL;
    const Exercise *exercise = LIST_FIND(each, course->exercises, g_str_equal(each->id, id));
    if (!exercise)
        refuse(&job->refusal, REFUSAL_NOT_FOUND, _("the set has no exercise `%s`"), id);
    return exercise;
}

/* On a schema of the student's own making, errors would spell the reference out. */
const Course *job_named_course(Job *job) {
    bool is_named = member_text(job->request, "exercise") ||
                    g_strcmp0(member_text(job->request, "data"), DATA_ID) == 0;
    return is_named ? open_course(job) : NULL;
}

void job_read_exercise(Job *job, DiagnoseRequest *task) {
    const char *id = job_text(job, job->request, "exercise", OPTIONAL);
    const Exercise *exercise = id ? find_exercise(job, open_course(job), id) : NULL;
    if (!exercise)
        return;
    task->reference = source_from_text(job->arena, "reference", exercise->reference->text);
    task->goal = translations_pick(exercise->task);
    task->expected = NULL;
    task->lenient = exercise->lenient;
    task->hints = true;
}

/* Listing */

static const char *id_of(Arena *arena, const Course *course) {
    TextList parts = {0};
    LIST_FOREACH (title, course->title)
        LIST_PUSH(arena, &parts, title->text);
    LIST_FOREACH (exercise, course->exercises)
        LIST_PUSH(arena, &parts, exercise->id);
    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256,
                                                           text_list_join(arena, parts, "\n"), -1));
}

static json_t *exercise_to_json(const Exercise *exercise) {
    return json_pack("{s:s, s:s, s:f}", "id", exercise->id, "task",
                     translations_pick(exercise->task), "points", exercise->points);
}

json_t *job_list_exercises(Job *job) {
    if (!member_text(job->settings, "exercises"))
        return json_pack("{s:n}", "set");
    const Course *course = open_course(job);
    if (!course)
        return NULL;
    return json_pack("{s:{s:s, s:s, s:s, s:s, s:o}}", "set", "id", id_of(job->arena, course),
                     "title", translations_pick(course->title) ?: _("Exercises"), "dialect",
                     course->dialect->name, "data", DATA_ID, "exercises",
                     LIST_TO_JSON(course->exercises, exercise_to_json));
}

/* Marking */

json_t *job_check_exercise(Job *job) {
    const char *id = job_text(job, job->request, "exercise", REQUIRED);
    const char *sql = job_text(job, job->request, "sql", REQUIRED);
    const Course *course = open_course(job);
    MarkRequest request = {course, find_exercise(job, course, id),
                           .knowledge = job_open_knowledge(job), .seed = JOB_SEED};
    request.data = job_open_data(job);
    if (!request.data)
        return NULL;
    request.deadline = job->deadline;
    request.answer = answer_of_text(job->arena, course, request.exercise, sql);
    Marking mark = mark_answer(job->arena, &request);
    json_t *more =
        json_pack("{s:f, s:o, s:s?}", "points", mark_points(course, request.exercise, mark.kind),
                  "hints", mark_hints_to_json(&mark), "note", request.answer.note);
    LIST_FOREACH (finding, mark.findings)
        finding->span = answer_trace_back(&request.answer, sql, finding->span);
    json_t *reply = mark_to_json(&mark);
    json_object_update_new(reply, more);
    return reply;
}

/* Handing in */

/* One for each exercise, or NULL where there is none. */
static const char *const *read_answers(Job *job, const Course *course) {
    json_t *object = job_member(job, job->request, "answers", JSON_OBJECT, REQUIRED);
    const char **answers = ARENA_ARRAY(job->arena, const char *, course->exercises.count);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const Exercise *exercise = find_exercise(job, course, json_object_iter_key(at));
        if (exercise)
            answers[exercise - course->exercises.items] =
                job_text(job, object, exercise->id, OPTIONAL);
    }
    return answers;
}

json_t *job_export_answers(Job *job) {
    const char *name = job_text(job, job->request, "student", REQUIRED);
    const Course *course = open_course(job);
    const char *const *answers = course ? read_answers(job, course) : NULL;
    if (job_refused(job))
        return NULL;
    const char *student = g_strstrip(arena_strdup(job->arena, name));
    const char *text = roster_export(job->arena, course, student, answers);
    if (!*student)
        refuse(&job->refusal, REFUSAL_INPUT, _("the answers need a student's name"));
    if (strlen(text) > MOST_STUDENT_FILE_BYTES)
        refuse(&job->refusal, REFUSAL_INPUT, _("the answers are too long to be marked"));
    return job_refused(job)
               ? NULL
               : json_pack("{s:s+, s:s}", "name", student_file_stem(job->arena, student), ".sql",
                           "text", text);
}
