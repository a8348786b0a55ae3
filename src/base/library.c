#include "base/library.h"

#include "base/files.h"
#include "base/process.h"
#include "base/regex.h"

#include <dlfcn.h>

static bool load_file(const Library *library, const char *file, void *api, Error *error) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle) {
        error_set(error, ERROR_SYSTEM, "cannot load %s", dlerror());
        return library->package && error_hint(error, "install the package %s", library->package);
    }
    for (size_t i = 0; i < library->symbol_count; i++) {
        const LibrarySymbol *symbol = &library->symbols[i];
        void *address = dlsym(handle, symbol->name);
        if (!address)
            return error_set(error, ERROR_SYSTEM, "%s has no function %s", file, symbol->name);
        memcpy((char *)api + symbol->offset, &address, sizeof address);
    }
    return true;
}

bool library_load(const Library *library, void *api, Error *error) {
    return load_file(library, library->file, api, error);
}

/* The loader cannot be asked for a pattern, so these two list the names that it would find. */

static const char *names_in_search_path(Arena *arena) {
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size = {0};
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0)
        return "";
    Dl_serinfo *path =
        memcpy(arena_alloc(arena, MAX(size.dls_size, sizeof size)), &size, sizeof size);
    if (dlinfo(program, RTLD_DI_SERINFO, path) != 0)
        return "";
    const Dl_serpath *folders = path->dls_serpath;
    TextList names = {0};
    for (unsigned i = 0; i < path->dls_cnt; i++) {
        TextList listed = folder_list(arena, folders[i].dls_name);
        LIST_APPEND(arena, &names, listed);
    }
    return text_list_join(arena, names, "\n");
}

static const char *names_in_cache(Arena *arena) {
    g_autoptr(GString) listing = g_string_new(NULL);
    process_run(&(Launch){(const char *[]){"/sbin/ldconfig", "-p", NULL}}, NULL, (Deadline){0},
                listing, &(Error){0});
    return arena_strdup(arena, listing->str);
}

static int newest_first(const void *a, const void *b) {
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

static bool load_newest(Arena *arena, const Library *library, const char *names, void *api) {
    int stem = (int)(strstr(library->file, ".so") - library->file);
    TextList files = regex_find_all(
        arena, names,
        arena_printf(arena, "^\\s*(\\Q%.*s\\E\\.so[.\\d]*)(?: |$)", stem, library->file));
    LIST_SORT(files, newest_first);
    return LIST_ANY(file, files, load_file(library, *file, api, &(Error){0}));
}

bool library_load_any_version(const Library *library, void *api, Error *error) {
    Error failure = {0};
    if (library_load(library, api, &failure))
        return true;
    g_autoptr(Arena) arena = arena_new();
    return load_newest(arena, library, names_in_search_path(arena), api) ||
           load_newest(arena, library, names_in_cache(arena), api) || error_copy(error, &failure);
}
