/* The part of Z3 that is used. Loading it takes longer than most jobs do, so it waits for need. */
#pragma once

#include "base/library.h"

#include <z3.h>

#define Z3_FUNCTIONS(X)                  \
    X(Z3, Z3_benchmark_to_smtlib_string) \
    X(Z3, Z3_del_config)                 \
    X(Z3, Z3_del_context)                \
    X(Z3, Z3_get_ast_kind)               \
    X(Z3, Z3_get_bool_value)             \
    X(Z3, Z3_get_numeral_string)         \
    X(Z3, Z3_mk_add)                     \
    X(Z3, Z3_mk_and)                     \
    X(Z3, Z3_mk_app)                     \
    X(Z3, Z3_mk_bool_sort)               \
    X(Z3, Z3_mk_config)                  \
    X(Z3, Z3_mk_context)                 \
    X(Z3, Z3_mk_div)                     \
    X(Z3, Z3_mk_eq)                      \
    X(Z3, Z3_mk_false)                   \
    X(Z3, Z3_mk_func_decl)               \
    X(Z3, Z3_mk_int2real)                \
    X(Z3, Z3_mk_int_sort)                \
    X(Z3, Z3_mk_ite)                     \
    X(Z3, Z3_mk_le)                      \
    X(Z3, Z3_mk_mul)                     \
    X(Z3, Z3_mk_not)                     \
    X(Z3, Z3_mk_numeral)                 \
    X(Z3, Z3_mk_or)                      \
    X(Z3, Z3_mk_params)                  \
    X(Z3, Z3_mk_real2int)                \
    X(Z3, Z3_mk_real_sort)               \
    X(Z3, Z3_mk_simple_solver)           \
    X(Z3, Z3_mk_string_symbol)           \
    X(Z3, Z3_mk_true)                    \
    X(Z3, Z3_model_dec_ref)              \
    X(Z3, Z3_model_eval)                 \
    X(Z3, Z3_model_inc_ref)              \
    X(Z3, Z3_params_dec_ref)             \
    X(Z3, Z3_params_inc_ref)             \
    X(Z3, Z3_params_set_bool)            \
    X(Z3, Z3_params_set_uint)            \
    X(Z3, Z3_set_error_handler)          \
    X(Z3, Z3_simplify)                   \
    X(Z3, Z3_solver_assert)              \
    X(Z3, Z3_solver_check_assumptions)   \
    X(Z3, Z3_solver_dec_ref)             \
    X(Z3, Z3_solver_get_model)           \
    X(Z3, Z3_solver_inc_ref)             \
    X(Z3, Z3_solver_interrupt)           \
    X(Z3, Z3_solver_set_params)

typedef struct {
    Z3_FUNCTIONS(LIBRARY_FIELD)
} Z3;
