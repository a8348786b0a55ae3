#include "engine/sqlite/api.h"

#include <dlfcn.h>

enum { OLDEST_VERSION = 3009000 }; /* the first with indexes on expressions */

#define LINKED_FUNCTION(Api, function) .function = (function),

const SqliteApi SQLITE_LINKED = {SQLITE_FUNCTIONS(LINKED_FUNCTION) sqlite3_error_offset};

bool sqlite_api_load(const char *path, SqliteApi *api, Error *error) {
    static const LibrarySymbol symbols[] = {SQLITE_FUNCTIONS(LIBRARY_SYMBOL)};

    /*
     * After a plain dlopen, the build's calls to its own public functions would reach the linked
     * SQLite. A namespace of its own prevents that, and unlike RTLD_DEEPBIND suits the sanitizers.
     */
    void *handle = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    if (!handle)
        return error_set(error, ERROR_SYSTEM, "cannot load %s", dlerror());
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address)
            return error_set(error, ERROR_SYSTEM, "%s is not a full SQLite: it has no function %s",
                             path, symbols[i].name);
        memcpy((char *)api + symbols[i].offset, &address, sizeof address);
    }
    api->sqlite3_error_offset = dlsym(handle, "sqlite3_error_offset");
    if (api->sqlite3_libversion_number() < OLDEST_VERSION)
        return error_set(error, ERROR_SYSTEM, "%s is SQLite %s, but 3.9 or later is needed", path,
                         api->sqlite3_libversion());
    return true;
}
