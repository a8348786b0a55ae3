#include "base/library.h"

#include <dlfcn.h>

bool library_load(const Library *library, void *api, Error *error) {
    void *handle = dlopen(library->file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle) {
        error_set(error, ERROR_SYSTEM, "cannot load %s", dlerror());
        return library->package && error_hint(error, "install the package %s", library->package);
    }
    for (size_t i = 0; i < library->symbol_count; i++) {
        const LibrarySymbol *symbol = &library->symbols[i];
        void *address = dlsym(handle, symbol->name);
        if (!address)
            return error_set(error, ERROR_SYSTEM, "%s has no function %s", library->file,
                             symbol->name);
        memcpy((char *)api + symbol->offset, &address, sizeof address);
    }
    return true;
}
