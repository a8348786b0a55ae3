#include "diagnose/course/course.h"

#include "base/config.h"
#include "base/files.h"
#include "base/regex.h"
#include "base/source.h"
#include "diagnose/diagnose.h"

enum { VERSION = 1 };

typedef struct {
    Arena *arena;
    const CourseSetup *setup;
    Course *course;
    Exercise usual; /* what an exercise has unless it says otherwise */
    Error *error;
} Loader;

static int compare_names(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* The paths of a folder's entries whose names match in any case, with 2 before 10. */
static TextList paths_in(Arena *arena, const char *folder, const char *pattern) {
    TextList names = folder_list(arena, folder);
    LIST_REMOVE_IF(name, &names,
                   **name == '.' || !regex_matches(*name, arena_printf(arena, "(?i)%s", pattern)));
    LIST_SORT(names, compare_names);
    LIST_FOREACH (name, names)
        *name = arena_take(arena, g_build_filename(folder, *name, NULL));
    return names;
}

/* course.ini */

static bool read_setting(Loader *loader, const CourseSetting *setting) {
    Course *course = loader->course;
    Error *error = loader->error;
    if (setting_is_text(setting, "title"))
        return setting_read_text(loader->arena, setting, &course->title, error);
    if (g_str_equal(setting->key, "dialect")) {
        course->dialect = dialect_find(setting->value);
        return course->dialect || setting_refuse(setting, "sqlite, postgres or mysql", error);
    }
    if (g_str_equal(setting->key, "points"))
        return setting_read_number(setting, MOST_POINTS, &loader->usual.points, error);
    if (g_str_equal(setting->key, "lenient"))
        return setting_read_switch(setting, &loader->usual.lenient, error);
    if (g_str_equal(setting->key, "lucky-share"))
        return setting_read_number(setting, 1, &course->lucky_share, error);
    if (g_str_equal(setting->key, "accept-unproved"))
        return setting_read_switch(setting, &course->accepts_unproved, error);
    if (g_str_equal(setting->key, "version"))
        return true;
    error_set(error, ERROR_INPUT, "%s: `%s` means nothing here", setting->file, setting->key);
    return error_hint(error, "the keys are version, title, dialect, points, lenient, lucky-share "
                             "and accept-unproved");
}

static bool check_version(const Config *config, Error *error) {
    const char *version = config_get(config, "course", "version");
    if (!version || !LIST_ALL(entry, config->entries, g_str_equal(entry->group, "course")))
        return error_set(error, ERROR_INPUT,
                         "%s must have one group, [course], with `version = %d`", config->path,
                         VERSION);
    if (g_ascii_string_to_signed(version, 10, 1, VERSION, NULL, NULL))
        return true;
    if (!regex_matches(version, "^[0-9]+$"))
        return setting_refuse(&(CourseSetting){config->path, "version", version}, "digits alone",
                              error);
    error_set(error, ERROR_INPUT, "%s has version %s, and this release reads version %d",
              config->path, version, VERSION);
    return error_hint(error, "a later release of sqlattest may read it");
}

static bool read_settings(Loader *loader) {
    const char *folder = loader->setup->folder;
    TextList paths = paths_in(loader->arena, folder, "^course\\.ini$");
    if (paths.count == 0) {
        error_set(loader->error, ERROR_INPUT, "%s is no exercise set: a folder with a course.ini",
                  folder);
        return error_hint(loader->error, "the least that it holds is the two lines `[course]` and "
                                         "`version = 1`");
    }
    const Source *file =
        source_read_as(loader->arena, paths.items[0], loader->setup->encoding, loader->error);
    Config config = {0};
    return file && config_parse(loader->arena, file, &config, loader->error) &&
           check_version(&config, loader->error) &&
           LIST_ALL(entry, config.entries,
                    read_setting(loader, &(CourseSetting){file->name, entry->key, entry->value}));
}

/* The exercises */

static bool read_exercises(Loader *loader) {
    Arena *arena = loader->arena;
    TextList folders = paths_in(arena, loader->setup->folder, "^exercises$");
    TextList paths = folders.count > 0 ? paths_in(arena, folders.items[0], "\\.sql$") : folders;
    if (paths.count == 0) {
        error_set(loader->error, ERROR_INPUT, "%s has no exercises", loader->setup->folder);
        return error_hint(loader->error, "each is a file such as exercises/01-first.sql");
    }
    LIST_FOREACH (path, paths) {
        Exercise exercise = loader->usual;
        exercise.id = text_valid(arena, path_stem(arena, *path), -1);
        exercise.reference = source_read_as(arena, *path, loader->setup->encoding, loader->error);
        if (!exercise.reference || !exercise_read(arena, &exercise, loader->error))
            return false;
        LIST_PUSH(arena, &loader->course->exercises, exercise);
    }
    return course_number_exercises(loader->course, loader->error);
}

/* The rows */

static bool hold_file(const Loader *loader, const char *path, DataFile *file) {
    char *bytes = NULL;
    g_autoptr(GError) problem = NULL;
    /* Notes and errors name the file to students, who need not know where the set lies. */
    *file = (DataFile){path_relative(loader->arena, loader->setup->folder, path), .lasting = true};
    if (!g_file_get_contents(path, &bytes, &file->size, &problem))
        return error_set(loader->error, ERROR_SYSTEM, "%s", problem->message);
    file->bytes = arena_own(loader->arena, bytes, g_free);
    return true;
}

static bool read_data(const Loader *loader) {
    Arena *arena = loader->arena;
    const char *folder = loader->setup->folder;
    DataSetup *data = &loader->course->data;
    *data = (DataSetup){.dialect = loader->course->dialect,
                        .encoding = loader->setup->encoding,
                        .throwaways = loader->setup->throwaways};
    TextList schemas = paths_in(arena, folder, "^schema\\.sql$");
    TextList rows = paths_in(arena, folder, "^rows\\.(sql|db|sqlite3?)$");
    TextList folders = paths_in(arena, folder, "^rows$");
    if (folders.count > 0) {
        TextList more = paths_in(arena, folders.items[0], "\\.(sql|csv|tsv|db|sqlite3?)$");
        LIST_APPEND(arena, &rows, more);
    }
    if (schemas.count + rows.count == 0)
        return error_set(loader->error, ERROR_INPUT, "%s has neither schema.sql nor rows.sql",
                         folder);
    LIST_FOREACH (path, rows) {
        DataFile file = {0};
        if (!hold_file(loader, *path, &file))
            return false;
        LIST_PUSH(arena, &data->files, file);
    }
    return schemas.count == 0 || hold_file(loader, schemas.items[0], &data->schema);
}

/* Each answer gets its own copy of the rows, which an image of them makes cheap. */
static void keep_image(const Loader *loader, DataSet *data) {
    GBytes *image = data_to_image(data);
    if (!image)
        return;
    arena_own(loader->arena, image, (GDestroyNotify)g_bytes_unref);
    DataSetup *setup = &loader->course->data;
    setup->schema = data_file_of_text("schema.sql", data_schema(data)->text);
    setup->files = (DataFileList){0};
    LIST_PUSH(loader->arena, &setup->files,
              (DataFile){"rows", g_bytes_get_data(image, NULL), g_bytes_get_size(image), true});
}

/* The references */

static bool refuse_reference(const Loader *loader, const Exercise *exercise, int offset,
                             const char *why) {
    return offset < 0
               ? error_set(loader->error, ERROR_INPUT, "the reference in %s does not run: %s",
                           exercise->reference->name, why)
               : error_at(loader->error, ERROR_INPUT, exercise->reference, (Span){offset, offset},
                          "the reference does not run: %s", why);
}

static bool check_reference(const Loader *loader, DataSet *data, const Exercise *exercise) {
    g_autoptr(Arena) arena = arena_new();
    Deadline deadline = deadline_after(loader->setup->seconds, loader->setup->deadline.cancelled);
    const Source *reference = exercise->reference;
    Run run = data_run(data, arena, reference->text,
                       (RunLimits){deadline, MOST_REFERENCE_ROWS, .writes = true});
    if (run.status != RUN_DONE)
        return refuse_reference(loader, exercise, run.offset, run.message);
    DiagnoseRequest request = {loader->course->dialect, .query = reference, .data = data,
                               .deadline = deadline, .quick = true};
    Diagnosis diagnosis = {0};
    if (!diagnose_run(arena, &request, &diagnosis, loader->error))
        return false;
    const Finding *flaw = LIST_FIND(each, diagnosis.findings, each->severity != SEVERITY_HINT);
    if (flaw && !diagnosis.runs)
        return refuse_reference(loader, exercise, flaw->span.start, flaw->message);
    TextList *notes = &loader->course->notes;
    if (flaw)
        LIST_PUSH(loader->arena, notes,
                  arena_printf(loader->arena, _("The reference of %s may be wrong. %s"),
                               exercise->id, flaw->message));
    if (run.result.rows.count + run.result.changes.count == 0 && data_has_rows(data))
        LIST_PUSH(loader->arena, notes,
                  arena_printf(loader->arena,
                               run.result.is_of_write
                                   ? _("The reference of %s changes nothing in the course's rows.")
                                   : _("The reference of %s returns nothing on the course's rows."),
                               exercise->id));
    return true;
}

static bool read_set(Loader *loader) {
    loader->course = ARENA_MAKE(loader->arena, Course, .dialect = dialect_get(SQLITE));
    loader->usual = (Exercise){.points = 1, .lenient = true};
    return read_settings(loader) && read_exercises(loader) && read_data(loader);
}

const Course *course_read(Arena *arena, const CourseSetup *setup, Error *error) {
    Loader loader = {arena, setup, .error = error};
    return read_set(&loader) ? loader.course : NULL;
}

const Course *course_load(Arena *arena, const CourseSetup *setup, Error *error) {
    Loader loader = {arena, setup, .error = error};
    if (!read_set(&loader))
        return NULL;
    Course *course = loader.course;
    g_autoptr(DataSet) data = course_open_data(course, arena, setup->deadline, error);
    if (!data)
        return NULL;
    TextList notes = data_notes(data);
    LIST_APPEND(arena, &course->notes, notes);
    if (!LIST_ALL(exercise, course->exercises, check_reference(&loader, data, exercise)))
        return NULL;
    keep_image(&loader, data);
    return course;
}

DataSet *course_open_data(const Course *course, Arena *arena, Deadline deadline, Error *error) {
    DataSetup setup = course->data;
    setup.deadline = deadline;
    return data_open(arena, &setup, error);
}

double course_points(const Course *course) {
    double points = 0;
    LIST_FOREACH (exercise, course->exercises)
        points += exercise->points;
    return points;
}
