/* Rootsweep's C interface: every root of a system of nonlinear equations, on a GPU or on the CPU.
 *
 * No function throws, exits or prints. All may be called from several threads at once, also on one handle,
 * except that a handle must not be freed while it is in use. Text is UTF-8. Arrays of points are stored one
 * point after another, and a complex unknown takes two places: its real part, then its imaginary part. */

#ifndef ROOTSWEEP_H
#define ROOTSWEEP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define ROOTSWEEP_API __attribute__((visibility("default")))
#else
#define ROOTSWEEP_API
#endif

typedef struct rootsweep_solver rootsweep_solver; /* A system, its parameter values and its options. */
typedef struct rootsweep_result rootsweep_result; /* Never changes, and may outlive its solver. */

typedef enum rootsweep_status {
    ROOTSWEEP_OK = 0,
    ROOTSWEEP_STOPPED = 1,       /* Cancelled, or at a limit. The result holds what was found until then. */
    ROOTSWEEP_BAD_INPUT = 2,     /* The text, an option or an argument is wrong. */
    ROOTSWEEP_MACHINE_ERROR = 3, /* A device is missing or failed, or memory ran out. */
    ROOTSWEEP_INTERNAL_ERROR = 4
} rootsweep_status;

typedef enum rootsweep_verdict {
    ROOTSWEEP_CERTIFIED = 0,  /* An interval test proved that exactly one root is there. */
    ROOTSWEEP_SINGULAR = 1,   /* A multiple root, as far as high precision can tell. */
    ROOTSWEEP_UNVERIFIED = 2, /* It holds to working precision, but no test applies. */
    ROOTSWEEP_NUMERICAL = 3   /* A sparse or a discretised solve converged, and no proof is claimed. */
} rootsweep_verdict;

ROOTSWEEP_API const char* rootsweep_version(void);

/* Why this thread's latest status was not ROOTSWEEP_OK. Valid until its next call that returns a status. */
ROOTSWEEP_API const char* rootsweep_message(void);

/* Solvers */

/* Reads and differentiates a system in the equation language. The first solve compiles its kernel, or finds
 * it in the cache. On failure *solver is NULL. */
ROOTSWEEP_API rootsweep_status rootsweep_compile(const char* text, rootsweep_solver** solver);
/* A solver with parameters and options of its own that shares the device and the kernels. It has no
 * progress function. */
ROOTSWEEP_API rootsweep_status rootsweep_copy(const rootsweep_solver* solver, rootsweep_solver** copy);
ROOTSWEEP_API void rootsweep_free(rootsweep_solver* solver);

ROOTSWEEP_API size_t rootsweep_unknown_count(const rootsweep_solver* solver);
ROOTSWEEP_API size_t rootsweep_parameter_count(const rootsweep_solver* solver);
/* Valid as long as the solver. NULL when `index`, which counts from 0, is too large. */
ROOTSWEEP_API const char* rootsweep_unknown_name(const rootsweep_solver* solver, size_t index);
ROOTSWEEP_API const char* rootsweep_parameter_name(const rootsweep_solver* solver, size_t index);

/* These three take effect with the next solve, and compile nothing. A refused value changes nothing. */
ROOTSWEEP_API rootsweep_status rootsweep_set_parameter(rootsweep_solver* solver, const char* name,
                                                       double value);
/* Options are named and spelled as on the command line: ("method", "hybrid"), ("prove", "true").
 * The files of `data` lines are read only once "folder" says where they are, and none outside it
 * unless "allow" names it or its folder. */
ROOTSWEEP_API rootsweep_status rootsweep_set_option(rootsweep_solver* solver, const char* name,
                                                    const char* value);

/* Called on the solving thread. `done` counts starts in a solve or in basins, and sets otherwise.
 * Return 0 to go on, anything else to cancel. */
typedef int (*rootsweep_progress)(void* context, uint64_t done, uint64_t roots);
ROOTSWEEP_API rootsweep_status rootsweep_set_progress(rootsweep_solver* solver, rootsweep_progress progress,
                                                      void* context);

/* Stops the solves that are running on this solver. Later ones are not affected. */
ROOTSWEEP_API void rootsweep_cancel(rootsweep_solver* solver);

/* Solving. *result must be freed after ROOTSWEEP_OK and ROOTSWEEP_STOPPED, and is NULL otherwise. */

/* All the roots in the box, as one set. */
ROOTSWEEP_API rootsweep_status rootsweep_solve(rootsweep_solver* solver, rootsweep_result** result);

/* One solve from each of `count` starts, ignoring the box. Each start is a set with one root or none. */
ROOTSWEEP_API rootsweep_status rootsweep_solve_from(rootsweep_solver* solver, const double* starts,
                                                    size_t count, rootsweep_result** result);

/* Solves for `count` sets of parameter values. `values` holds every parameter, set after set. With `starts`
 * NULL, each set gets all its roots in the box. Otherwise each is solved once from its own start. */
ROOTSWEEP_API rootsweep_status rootsweep_batch(rootsweep_solver* solver, const double* values,
                                               const double* starts, size_t count, rootsweep_result** result);

/* Does what a command line would. `request` is JSON with its names, and the solver's options are the
 * defaults:
 * {"command": "scan", "param": "r", "steps": 12}. A scan or a batch has one set for each point or row. */
ROOTSWEEP_API rootsweep_status rootsweep_run(rootsweep_solver* solver, const char* request,
                                             rootsweep_result** result);

/* A column of a `data` line, or the guesses of an unknown, by its name in the text. NaN drops a row. */
typedef struct rootsweep_array {
    const char* name;
    const void* values; /* One fit's rows after another's. */
    int is_float;       /* 1 for floats, 0 for doubles. */
    size_t fits;        /* 0 when all fits share these rows. */
    size_t rows;        /* Of each fit; 1 for guesses. */
} rootsweep_array;

/* The caller's arrays for the results of many fits, one fit after another. Any may be NULL. */
typedef struct rootsweep_fits {
    double* x;      /* A value for each unknown. */
    double* errors; /* Their standard errors, or NaN. */
    double* rss;
    double* value; /* The loss. */
    int* outcomes; /* See rootsweep_fit_outcome. */
    int* iterations;
} rootsweep_fits;

/* rootsweep_run on a fit whose data are these arrays. `request` NULL is {"command": "solve"}. If all arrays
 * are shared it is one fit, whose minima take the place of the roots. Otherwise the results go to `fits`. */
ROOTSWEEP_API rootsweep_status rootsweep_fit(rootsweep_solver* solver, const rootsweep_array* arrays,
                                             size_t count, const char* request, const rootsweep_fits* fits,
                                             rootsweep_result** result);
/* From 0: "converged", "boundary", "singular", "limit", "domain", "no_data", "unreadable", "stopped"; then
 * NULL. */
ROOTSWEEP_API const char* rootsweep_fit_outcome(int outcome);

/* For languages whose arrays know their shape: refuses any that does not suit rootsweep_batch. */
ROOTSWEEP_API rootsweep_status rootsweep_check_shape(const rootsweep_solver* solver, size_t values_per_set,
                                                     size_t values_per_start, size_t sets, size_t starts);

/* Results. Their arrays and texts are valid until the result is freed. A NULL result counts as empty. */

ROOTSWEEP_API void rootsweep_result_free(rootsweep_result* result);

/* What --json prints, for any result. It is made on the first call, and is NULL if memory runs out. */
ROOTSWEEP_API const char* rootsweep_json(const rootsweep_result* result);

/* A picture's pixels, row by row from the top; NULL if there is no such layer. Basins have "root" (its number
 * from 1, or 0), "outcome" and "iterations". A map has "roots" and "stable". Either size may be NULL. */
ROOTSWEEP_API const int32_t* rootsweep_grid(const rootsweep_result* result, const char* layer, size_t* width,
                                            size_t* height);

/* Of each root. It is the solver's unknown count, unless a request had "fix", "free" or "complex". */
ROOTSWEEP_API size_t rootsweep_coordinate_count(const rootsweep_result* result);

/* The roots of all sets, set after set, and within a set sorted by their coordinates. */
ROOTSWEEP_API size_t rootsweep_root_count(const rootsweep_result* result);
ROOTSWEEP_API const double* rootsweep_roots(const rootsweep_result* result);
ROOTSWEEP_API const int* rootsweep_verdicts(const rootsweep_result* result); /* rootsweep_verdict values. */
ROOTSWEEP_API const double* rootsweep_residuals(
    const rootsweep_result* result); /* The largest |f| at each. */

/* Fewer than were asked for, after ROOTSWEEP_STOPPED. */
ROOTSWEEP_API size_t rootsweep_set_count(const rootsweep_result* result);
/* One more than there are sets: set k has the roots from offsets[k] up to, but not including, offsets[k + 1].
 */
ROOTSWEEP_API const size_t* rootsweep_offsets(const rootsweep_result* result);
/* "root" when the set has one. "non_isolated" when it has a curve or surface of solutions, with or without
 * isolated roots. Otherwise how most of its starts ended: "outside", "stalled", "diverged", "singular",
 * "domain" or "limit". NULL when `set`, which counts from 0, is too large. */
ROOTSWEEP_API const char* rootsweep_outcome(const rootsweep_result* result, size_t set);

/* 1 when it is proved that the box holds no other root, otherwise 0. The option "prove" tries harder. */
ROOTSWEEP_API int rootsweep_complete(const rootsweep_result* result);
/* Lines for people: what was assumed in reading the text, the choice of device, and the conclusion. */
ROOTSWEEP_API const char* rootsweep_report(const rootsweep_result* result);

#ifdef __cplusplus
}
#endif

#endif
