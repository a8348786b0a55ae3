/* The clock, which stands still for a statement. The binder makes NOW() and its like of these. */
#include "base/language.h"
#include "sql/function/moment.h"
#include "sql/function/structured.h"

enum { CLOCK_IN_UTC, CLOCK_IN_SESSION };

static CallStatus apply_clock(Call *call) {
    Moment now = {0};
    call->settings_read |= SETTING_CLOCK;
    if (!call->settings.clock || !clock_read(call->settings.clock, &now))
        return call_unsure(call, N_("the clock is not known"));
    if (call->variant == CLOCK_IN_SESSION)
        now = moment_in_session(call, now);
    return yield(call, calendar_format(call->arena, now));
}

static const Function FUNCTIONS[] = {
    {"op clock", ANY_DIALECT, 0, 0, TOTAL, OPERATION_CLOCK, check_typed, apply_clock, CLOCK_IN_UTC},
    {"op session clock", MYSQL, 0, 0, TOTAL, OPERATION_CLOCK, check_typed, apply_clock,
     CLOCK_IN_SESSION},
};

FUNCTION_TABLE(CLOCK_TABLE, FUNCTIONS);
