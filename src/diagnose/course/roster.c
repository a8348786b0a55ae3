/* Whose files are whose, and which exercise each answers. */
#include "diagnose/course/roster.h"

#include "base/files.h"
#include "base/regex.h"
#include "base/source.h"
#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <sys/stat.h>

enum { MOST_SPARE_FILES = 100, MOST_NOTES = 10 };

/* What archivers, file managers and editors leave behind. */
static const char LITTER[] = ".* __MACOSX *~ ~$* *.bak [Tt]humbs.db [Dd]esktop.ini";
static const char TEXT_ENDING[] = "(?i)(?:\\.(?:sql|txt|psql|pgsql|mysql))+$";

Student *roster_add(Roster *roster, const char *name, const char *id) {
    Student *student =
        ARENA_MAKE(roster->arena, Student, text_valid(roster->arena, name, -1), id,
                   ARENA_ARRAY(roster->arena, StudentAnswer, roster->course->exercises.count));
    LIST_PUSH(roster->arena, &roster->students, student);
    return student;
}

const char *student_label(Arena *arena, const Student *student) {
    return student->id ? arena_printf(arena, "%s (%s)", student->name, student->id) : student->name;
}

void roster_take(Roster *roster, Student *student, const Exercise *exercise, StudentAnswer answer) {
    StudentAnswer *kept = &student->answers[exercise - roster->course->exercises.items];
    if (answer_is_missing(kept))
        *kept = answer;
    else if (!answer_is_missing(&answer) && g_strcmp0(kept->sql, answer.sql) != 0)
        *kept =
            (StudentAnswer){.obstacle = _("There are several answers to this exercise, and nothing "
                                          "says which one counts.")};
}

void roster_take_text(Roster *roster, Student *student, const Exercise *exercise,
                      const char *text) {
    roster_take(roster, student, exercise,
                answer_of_text(roster->arena, roster->course, exercise, text));
}

const Exercise *roster_sole_exercise(const Roster *roster) {
    const Course *marked = roster->part ?: roster->course;
    return marked->exercises.count == 1 ? course_find(roster->course, marked->exercises.items[0].id)
                                        : NULL;
}

/* One file */

static const char *stem_of(Arena *arena, const char *path) {
    return path_stem(arena, regex_replace_all(arena, path, TEXT_ENDING, ".sql"));
}

/* Without the number of a copy, as in `q3 (1)`. */
static const char *plain_stem(Arena *arena, const char *path) {
    return regex_replace_all(arena, stem_of(arena, path), " ?\\([0-9]+\\)$", "");
}

/* Where the name of an exercise starts in such as `ann_q3`; or NULL. A bare number is not one. */
static const char *find_ending(const Roster *roster, const char *stem) {
    for (const char *rest = stem; (rest = strpbrk(rest, "_- "));) {
        rest++;
        if (rest[strspn(rest, G_CSET_DIGITS)] && course_find(roster->course, rest))
            return rest;
    }
    return NULL;
}

static const Exercise *exercise_of(const Roster *roster, const char *path, bool by_ending) {
    g_autoptr(Arena) arena = arena_new();
    const char *stem = plain_stem(arena, path);
    const char *name = by_ending ? find_ending(roster, stem) : stem;
    return name ? course_find(roster->course, name) : NULL;
}

/* NULL, with a sentence in `obstacle`, if it cannot be read. */
static const Source *read_text(const Roster *roster, Arena *scratch, const char *path,
                               const char *name, const char **obstacle) {
    struct stat status;
    Error error = {0};
    const Source *source = NULL;
    if (stat(path, &status) == 0 && status.st_size > MOST_STUDENT_FILE_BYTES)
        *obstacle = arena_printf(roster->arena, _("The file %s is too large to be read."), name);
    else if (!(source = source_read_as(scratch, path, roster->encoding, &error)))
        *obstacle = arena_printf(roster->arena,
                                 error.kind == ERROR_INPUT
                                     ? _("The file %s is not text in UTF-8 or UTF-16. Save it so, "
                                         "or have it read with --encoding.")
                                     : _("The file %s cannot be read."),
                                 name);
    return source;
}

/* The name in a file that the workbench exported, since a file's own may have been changed. */
static const char *exporter_of(const Roster *roster, const char *path) {
    g_autoptr(Arena) scratch = arena_new();
    const Source *source = file_starts_with(path, "--==", strlen("--=="))
                               ? read_text(roster, scratch, path, "", &(const char *){NULL})
                               : NULL;
    return source ? roster_exporter(roster->arena, source->text) : NULL;
}

void roster_note(const Roster *roster, Student *student, const char *sentence) {
    if (student->notes.count < MOST_NOTES)
        LIST_PUSH(roster->arena, &student->notes, sentence);
}

static void take_file(Roster *roster, Student *student, const char *path, const char *name) {
    g_autoptr(Arena) scratch = arena_new();
    const Course *course = roster->course;
    name = text_valid(scratch, name, -1);
    bool is_text = regex_matches(name, TEXT_ENDING) || regex_matches(name, "(?:^|/)[^./]*$");
    const char *obstacle =
        arena_printf(roster->arena, _("The file %s is neither .sql nor .txt."), name);
    const Source *source = is_text ? read_text(roster, scratch, path, name, &obstacle) : NULL;
    const Exercise *exercise = exercise_of(roster, name, false);
    /* A sheet of all the answers may well be called `hw_q1` or `1`. */
    if (source && (roster_take_exported(roster, student, source->text) ||
                   roster_take_named(roster, student, source->text, exercise)))
        return;
    exercise = exercise ?: exercise_of(roster, name, true);
    if (!exercise && source && !regex_matches(name, "(?i)readme|notes|schema|rows"))
        exercise = roster_sole_exercise(roster);
    if (exercise && source)
        roster_take_text(roster, student, exercise, source->text);
    else if (exercise &&
             (is_text || answer_is_missing(&student->answers[exercise - course->exercises.items])))
        roster_take(roster, student, exercise, (StudentAnswer){.obstacle = obstacle});
    else if (!source || regex_matches(source->text, "\\S"))
        roster_note(roster, student,
                    source ? arena_printf(roster->arena,
                                          _("The file %s names no exercise, and was passed over."),
                                          name)
                           : obstacle);
}

/* Who has handed in something, though nothing that can be read, has not handed in nothing. */
static void excuse(const Roster *roster, Student *student) {
    int count = roster->course->exercises.count;
    assert(student->answers);
    if (student->notes.count == 0 ||
        ARRAY_ANY(answer, student->answers, count, !answer_is_missing(answer)))
        return;
    for (int i = 0; i < count; i++)
        student->answers[i].obstacle = _("Files were handed in, but no answer was found in them.");
}

/* Folders. Links in them are not followed, since one could lead to a reference. */

static int text_first(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    return regex_matches(*(const char *const *)right, TEXT_ENDING) -
           regex_matches(*(const char *const *)left, TEXT_ENDING);
}

static void take_folder(Roster *roster, const char *name, const char *folder) {
    g_autoptr(Arena) arena = arena_new();
    Student *student = roster_add(roster, name, NULL);
    TextList files = folder_walk(arena, folder, LITTER);
    /* A picture of the result, beside the answer, is no second answer. */
    LIST_SORT_WITH(files, text_first, NULL);
    if (files.count > MOST_SPARE_FILES + 2 * roster->course->exercises.count ||
        !g_file_test(path_join(arena, folder, "."), G_FILE_TEST_EXISTS))
        roster_note(roster, student, _("The folder cannot be read, or has too many files."));
    else
        LIST_FOREACH (file, files)
            take_file(roster, student, path_join(arena, folder, *file), *file);
    excuse(roster, student);
}

static void take_lone_file(Roster *roster, const char *name, const char *path) {
    Student *student = roster_add(roster, name, NULL);
    take_file(roster, student, path, arena_take(roster->arena, g_path_get_basename(path)));
    excuse(roster, student);
}

typedef struct {
    TextList folders;
    TextList files;
    int answers; /* of the files, those that are named for an exercise */
} Listing;

static Listing list(const Roster *roster, const char *folder) {
    Listing listing = {0};
    TextList names = folder_list(roster->arena, folder);
    LIST_FOREACH (name, names) {
        struct stat status;
        if (**name == '.' || g_str_equal(*name, "__MACOSX") ||
            lstat(path_join(roster->arena, folder, *name), &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            LIST_PUSH(roster->arena, &listing.folders, *name);
        } else if (S_ISREG(status.st_mode) && !regex_matches(*name, "(?i)~$|\\.(bak|db|ini)$")) {
            LIST_PUSH(roster->arena, &listing.files, *name);
            listing.answers += exercise_of(roster, *name, false) &&
                               !exporter_of(roster, path_join(roster->arena, folder, *name));
        }
    }
    return listing;
}

/* Canvas names each file after its student, two numbers of its own, and what the student chose. */
static const char *owner_of(const Roster *roster, const char *file, const char *exporter,
                            const char **own_name) {
    Arena *arena = roster->arena;
    TextList parts = regex_find_all(arena, file, "^([^_]+)_(?:LATE_)?([0-9]+)_[0-9]{3,}_(.+)$");
    *own_name = parts.count == 3 ? parts.items[2] : file;
    if (parts.count == 3)
        return arena_printf(arena, "%s_%s", parts.items[0], parts.items[1]);
    if (exporter)
        return exporter;
    const char *stem = plain_stem(arena, file);
    const char *ending = find_ending(roster, stem);
    return ending && ending > stem + 1 ? arena_strndup(arena, stem, ending - 1 - stem)
                                       : stem_of(arena, file);
}

static void take_class(Roster *roster, const char *folder, const Listing *listing) {
    Arena *arena = roster->arena;
    /* Moodle adds this to the name of each student's folder. */
    LIST_FOREACH (name, listing->folders)
        take_folder(roster, regex_replace_all(arena, *name, "_assignsubmission_file_?$", ""),
                    path_join(arena, folder, *name));
    int first = roster->students.count;
    LIST_FOREACH (file, listing->files) {
        const char *name = NULL;
        const char *exporter = exporter_of(roster, path_join(arena, folder, *file));
        const char *owner = text_valid(arena, owner_of(roster, *file, exporter, &name), -1);
        bool is_stray = regex_matches(*file, "(?i)^readme|\\.(csv|json|html?|xlsx?)$") ||
                        (first > 0 && exercise_of(roster, *file, false));
        if (is_stray && !exporter) {
            LIST_PUSH(arena, &roster->notes,
                      arena_printf(arena, _("The file %s is no student's, and was passed over."),
                                   text_valid(arena, *file, -1)));
            continue;
        }
        Student **known = LIST_FIND(each, roster->students, g_str_equal((*each)->name, owner));
        /* A file that is named for its student says nothing of the exercise, even as `2.sql`. */
        if (name == *file && exercise_of(roster, name, false))
            name = "answers.sql";
        take_file(roster, known ? *known : roster_add(roster, owner, NULL),
                  path_join(arena, folder, *file), name);
    }
    for (int i = first; i < roster->students.count; i++)
        excuse(roster, roster->students.items[i]);
}

static void take_top_folder(Roster *roster, const char *folder, const char *student) {
    Listing listing = list(roster, folder);
    /* An archive often unpacks to one folder that holds the class. */
    if (!student && listing.folders.count == 1 && listing.files.count == 0) {
        const char *inner = path_join(roster->arena, folder, listing.folders.items[0]);
        Listing within = list(roster, inner);
        if (within.folders.count > 1 && within.answers == 0) {
            take_class(roster, inner, &within);
            return;
        }
    }
    bool has_one_sheet = listing.folders.count == 0 && listing.files.count == 1 &&
                         regex_matches(listing.files.items[0],
                                       "(?i)^(answer|solution|submission|sheet|homework|hw)");
    if (student || has_one_sheet ||
        (listing.answers > listing.folders.count && 2 * listing.answers >= listing.files.count)) {
        g_autofree char *whole = g_canonicalize_filename(folder, NULL);
        g_autofree char *name = g_path_get_basename(whole);
        take_folder(roster, student ?: name, folder);
    } else {
        take_class(roster, folder, &listing);
    }
}

/* The other exercises were read too, lest their answers be taken for a part of these. */
static void keep_part(Roster *roster) {
    const Course *whole = roster->course;
    for (int i = 0; i < roster->part->exercises.count; i++) {
        const Exercise *same = course_find(whole, roster->part->exercises.items[i].id);
        LIST_FOREACH (student, roster->students)
            (*student)->answers[i] = (*student)->answers[same - whole->exercises.items];
    }
    roster->course = roster->part;
}

bool roster_read(Roster *roster, const char *path, const char *student, Error *error) {
    Arena *arena = roster->arena;
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        take_top_folder(roster, path, student);
    } else if (regex_matches(path, "(?i)\\.(zip|gz|xlsx?|ods)$")) {
        error_set(error, ERROR_INPUT, "%s is an archive or a workbook", path);
        return error_hint(error, "unpack it, or save the sheet as CSV");
    } else if (regex_matches(path, "(?i)\\.[ct]sv$")) {
        const Source *source = source_read_as(arena, path, roster->encoding, error);
        if (!source || !roster_read_sheet(roster, source, error))
            return false;
    } else {
        take_lone_file(roster, student ?: exporter_of(roster, path) ?: stem_of(arena, path), path);
    }
    if (roster->part)
        keep_part(roster);
    return roster->students.count > 0 ||
           error_set(error, ERROR_INPUT, "%s holds no student's answers", path);
}
