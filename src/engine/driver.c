#include "engine/driver.h"

EngineStatus driver_reject(Error *error, int offset, const char *message) {
    error_at(error, ERROR_INPUT, NULL, (Span){offset, offset}, "%s", message);
    return ENGINE_REJECTED;
}

EngineStatus driver_time_out(Error *error, Deadline deadline) {
    return driver_fail(error, ENGINE_TIMED_OUT, "%s",
                       deadline_cancelled(deadline) ? "interrupted" : "the time limit passed");
}

EngineStatus driver_fail(Error *error, EngineStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, ERROR_SYSTEM, NULL, (Span){-1, -1}, format, arguments);
    va_end(arguments);
    return status;
}
