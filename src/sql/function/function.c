#include "sql/function/function.h"

#include "base/language.h"
#include "sql/function/aggregate.h"
#include "sql/function/builtin.h"

static const FunctionTable *const TABLES[] = {
    &ARITHMETIC_TABLE, &CAST_TABLE,        &ROUNDING_TABLE,   &PATTERN_TABLE,
    &CHOICE_TABLE,     &TEXT_TABLE,        &SUBSTRING_TABLE,  &BIT_TABLE,
    &MATH_TABLE,       &SQLITE_DATE_TABLE, &MYSQL_DATE_TABLE, &POSTGRES_DATE_TABLE,
    &STORE_TABLE,      &CLOCK_TABLE,       &ARRAY_TABLE,      &POSTGRES_JSON_TABLE,
    &JSON_PATH_TABLE,  &JSON_BUILD_TABLE,  &INTERVAL_TABLE,   &REGEX_TABLE,
};

const Function *function_at(int index) {
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++) {
        if (index < TABLES[i]->count)
            return &TABLES[i]->entries[index];
        index -= TABLES[i]->count;
    }
    return NULL;
}

const Function *function_find(const Dialect *dialect, const char *name, int count) {
    const Function *function;
    for (int i = 0; (function = function_at(i)); i++)
        if ((function->dialects & dialect->id) && count >= function->least_arguments &&
            count <= function->most_arguments && strcmp(function->name, name) == 0)
            return function;
    return NULL;
}

const char *function_spoken_name(const char *name) {
    return g_str_has_prefix(name, "op ") ? name + strlen("op ") : name;
}

bool function_exists(const Dialect *dialect, const char *name) {
    const Function *function;
    for (int i = 0; (function = function_at(i)); i++)
        if ((function->dialects & dialect->id) && strcmp(function->name, name) == 0)
            return true;
    const AggregateFunction *aggregate;
    for (int i = 0; (aggregate = aggregate_at(i)); i++)
        if ((aggregate->dialects & dialect->id) && strcmp(aggregate->name, name) == 0)
            return true;
    return function_is_listed(dialect, name);
}

static bool takes_outsize_numbers(Operation operation) {
    return operation_is_arithmetic(operation) ||
           (operation >= OPERATION_LEAST && operation <= OPERATION_NUMERIC_AFFINITY);
}

CallStatus function_call(const Function *function, Call *call) {
    call->result = value_null();
    call->problem = NULL;
    call->status = CALL_DONE;
    call->variant = function->variant;
    if (function->strict && ARRAY_ANY(arg, call->args, call->count, value_is_null(*arg)))
        return CALL_DONE;
    if (!takes_outsize_numbers(function->operation) &&
        ARRAY_ANY(arg, call->args, call->count, value_is_outsize(*arg)))
        return call_unsure(call, N_("this function of so extreme a number is not modelled"));
    if (function->apply(call) != CALL_DONE)
        call->result = value_null();
    return call->status;
}
