#include "engine/drivers/driver.h"

#include "base/language.h"
#include "engine/collector.h"

EngineStatus driver_reject(Error *error, ErrorCode code, const char *sqlstate, int offset,
                           const char *message) {
    if (error->kind != ERROR_NONE)
        return ENGINE_REJECTED;
    error_at(error, code, NULL, (Span){offset, offset}, "%s", message);
    g_strlcpy(error->sqlstate, sqlstate, sizeof error->sqlstate);
    return ENGINE_REJECTED;
}

EngineStatus driver_reject_second(Error *error, int offset) {
    error_at(error, ERROR_SECOND_STATEMENT, NULL, (Span){offset, offset},
             _("only one statement can run at a time"));
    return ENGINE_REJECTED;
}

EngineStatus driver_time_out(Error *error, Deadline deadline) {
    return driver_fail(error, ENGINE_TIMED_OUT, "%s",
                       deadline_cancelled(deadline) ? "interrupted" : _("the time limit passed"));
}

EngineStatus driver_overflow(Error *error) {
    return driver_fail(error, ENGINE_REJECTED, _("the result is too large: over %d rows or %d MiB"),
                       COLLECTOR_MOST_ROWS, COLLECTOR_MOST_MEBIBYTES);
}

EngineStatus driver_fail(Error *error, EngineStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, ERROR_SYSTEM, NULL, (Span){-1, -1}, format, arguments);
    va_end(arguments);
    return status;
}

EngineStatus driver_out_of_room(Error *error) {
    error_at(error, ERROR_OUT_OF_MEMORY, NULL, (Span){-1, -1}, "%s",
             _("the statement needs more memory or disk space than the engine gives it"));
    return ENGINE_REJECTED;
}
