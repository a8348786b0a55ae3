#include "reason/solver/prover.h"

#include <stdatomic.h>

/* It polls, because a signal handler can set a flag but cannot wake a condition variable. */
static const int64_t POLL_PERIOD = 20 * G_TIME_SPAN_MILLISECOND;

/* Z3 gets so many polls to heed an interrupt. */
enum { PATIENCE = 50 };

struct Prover {
    Terms *terms;
    const Z3 *z3;
    Z3_solver solver;
    Z3_model model;
};

static void configure(const Prover *prover, unsigned seed) {
    const Z3 *z3 = prover->z3;
    Z3_context context = prover->terms->context;
    Z3_params params = z3->Z3_mk_params(context);
    z3->Z3_params_inc_ref(context, params);
    z3->Z3_params_set_bool(context, params, z3->Z3_mk_string_symbol(context, "ctrl_c"), false);
    z3->Z3_params_set_uint(context, params, z3->Z3_mk_string_symbol(context, "random_seed"), seed);
    z3->Z3_solver_set_params(context, prover->solver, params);
    z3->Z3_params_dec_ref(context, params);
}

Prover *prover_new(Terms *terms, unsigned seed) {
    Prover *prover = g_new(Prover, 1);
    *prover = (Prover){terms, &terms->z3, terms->z3.Z3_mk_simple_solver(terms->context)};
    terms->z3.Z3_solver_inc_ref(terms->context, prover->solver);
    configure(prover, seed);
    return prover;
}

static void drop_model(Prover *prover) {
    if (prover->model)
        prover->z3->Z3_model_dec_ref(prover->terms->context, g_steal_pointer(&prover->model));
}

void prover_free(Prover *prover) {
    if (prover && !prover->terms->abandoned) {
        drop_model(prover);
        prover->z3->Z3_solver_dec_ref(prover->terms->context, prover->solver);
    }
    g_free(prover);
}

void prover_assert(Prover *prover, Term fact) {
    if (fact != prover->terms->yes)
        prover->z3->Z3_solver_assert(prover->terms->context, prover->solver, fact->ast);
}

/* One call of Z3 on a thread of its own, which may outlive the caller. */
typedef struct {
    Z3 z3;
    Z3_context context;
    Z3_solver solver;
    Z3_ast assumption;
    Z3_lbool answer;
    GAsyncQueue *done;
    atomic_bool has_ended; /* or was given up on; whoever comes second cleans up */
} SolverCall;

static void solver_call_free(SolverCall *call) {
    g_async_queue_unref(call->done);
    g_free(call);
}

static void *call_solver(void *context) {
    SolverCall *call = context;
    call->answer = call->z3.Z3_solver_check_assumptions(
        call->context, call->solver, call->assumption ? 1 : 0, &call->assumption);
    if (atomic_exchange(&call->has_ended, true)) {
        call->z3.Z3_del_context(call->context);
        solver_call_free(call);
    } else {
        g_async_queue_push(call->done, call);
    }
    return NULL;
}

/* Z3 does not return to look at a deadline, and in some arithmetic it misses interrupts too. */
static Z3_lbool check_in_time(Prover *prover, Term assumption, Deadline deadline) {
    Z3_context context = prover->terms->context;
    SolverCall *call = g_new(SolverCall, 1);
    *call = (SolverCall){*prover->z3, context, prover->solver, assumption ? assumption->ast : NULL,
                         .done = g_async_queue_new()};
    GThread *thread = g_thread_new("solver", call_solver, call);
    for (int ignored = 0; !g_async_queue_timeout_pop(call->done, POLL_PERIOD);) {
        if (!deadline_passed(deadline))
            continue;
        prover->z3->Z3_solver_interrupt(context, prover->solver);
        if (++ignored > PATIENCE && !atomic_exchange(&call->has_ended, true)) {
            prover->terms->abandoned = true;
            g_thread_unref(thread);
            return Z3_L_UNDEF;
        }
    }
    g_thread_join(thread);
    Z3_lbool answer = call->answer;
    solver_call_free(call);
    return answer;
}

Satisfiability prover_check(Prover *prover, Term assumption, Deadline deadline) {
    if (deadline_passed(deadline))
        return UNDECIDED;
    const Z3 *z3 = prover->z3;
    Z3_context context = prover->terms->context;
    Z3_lbool answer = check_in_time(prover, assumption, deadline);
    if (answer != Z3_L_TRUE)
        return answer == Z3_L_FALSE ? UNSATISFIABLE : UNDECIDED;
    drop_model(prover);
    prover->model = z3->Z3_solver_get_model(context, prover->solver);
    if (!prover->model)
        return UNDECIDED;
    z3->Z3_model_inc_ref(context, prover->model);
    return SATISFIABLE;
}

static Z3_ast evaluate(const Prover *prover, Term term) {
    Z3_ast value = NULL;
    return prover->z3->Z3_model_eval(prover->terms->context, prover->model, term->ast, true, &value)
               ? value
               : term->ast;
}

bool prover_truth(const Prover *prover, Term term) {
    if (term == prover->terms->yes || term == prover->terms->no)
        return term == prover->terms->yes;
    return prover->z3->Z3_get_bool_value(prover->terms->context, evaluate(prover, term)) ==
           Z3_L_TRUE;
}

const char *prover_numeral(const Prover *prover, Term term) {
    Z3_ast value = evaluate(prover, term);
    if (prover->z3->Z3_get_ast_kind(prover->terms->context, value) != Z3_NUMERAL_AST)
        return NULL;
    return prover->z3->Z3_get_numeral_string(prover->terms->context, value);
}

char *terms_to_smt(Terms *terms, Arena *arena, TermList facts, const char *title) {
    Z3_ast *asts = ARENA_ARRAY(arena, Z3_ast, facts.count);
    for (int i = 0; i < facts.count; i++)
        asts[i] = facts.items[i]->ast;
    return arena_strdup(arena, terms->z3.Z3_benchmark_to_smtlib_string(
                                   terms->context, title, "", "unknown", "", (unsigned)facts.count,
                                   asts, terms->yes->ast));
}
