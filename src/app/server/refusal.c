#include "app/server/refusal.h"

typedef struct {
    unsigned status;
    const char *name;
} Form;

static const Form FORMS[] = {
    [REFUSAL_BAD_REQUEST] = {400, "bad_request"},
    [REFUSAL_TOKEN] = {401, "token"},
    [REFUSAL_ORIGIN] = {403, "origin"},
    [REFUSAL_ENDPOINT] = {403, "endpoint"},
    [REFUSAL_NOT_FOUND] = {404, "not_found"},
    [REFUSAL_METHOD] = {405, "method"},
    [REFUSAL_DATA_MISSING] = {409, "data_missing"},
    [REFUSAL_TOO_LARGE] = {413, "too_large"},
    [REFUSAL_MEDIA_TYPE] = {415, "media_type"},
    [REFUSAL_INPUT] = {422, "input"},
    [REFUSAL_UNMODELLED] = {422, "unmodelled"},
    [REFUSAL_TIMEOUT] = {422, "timeout"},
    [REFUSAL_MEMORY] = {422, "memory"},
    [REFUSAL_SYSTEM] = {500, "system"},
    [REFUSAL_CRASHED] = {500, "crashed"},
    [REFUSAL_NO_ENGINE] = {501, "no_engine"},
    [REFUSAL_BUSY] = {503, "busy"},
};

static const Form *form_of(const Refusal *refusal) {
    static const RefusalCode BY_KIND[] = {
        [ERROR_NONE] = REFUSAL_SYSTEM,
        [ERROR_INPUT] = REFUSAL_INPUT,
        [ERROR_UNMODELLED] = REFUSAL_UNMODELLED,
        [ERROR_SYSTEM] = REFUSAL_SYSTEM,
    };
    return &FORMS[refusal->code != REFUSAL_NONE ? refusal->code : BY_KIND[refusal->error.kind]];
}

bool refuse(Refusal *refusal, RefusalCode code, const char *format, ...) {
    if (refused(refusal))
        return false;
    refusal->code = code;
    va_list arguments;
    va_start(arguments, format);
    error_at_va(&refusal->error, FORMS[code].status < 500 ? ERROR_INPUT : ERROR_SYSTEM, NULL,
                (Span){0}, format, arguments);
    va_end(arguments);
    return false;
}

unsigned refusal_status(const Refusal *refusal) {
    return form_of(refusal)->status;
}

json_t *refusal_to_json(const Refusal *refusal) {
    json_t *error = json_pack("{s:s}", "code", form_of(refusal)->name);
    json_object_update_new(error, error_to_json(&refusal->error));
    return json_pack("{s:o}", "error", error);
}
