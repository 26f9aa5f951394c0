/* A program written against the first release. It makes every call, and prints the answers as JSON. */

#include <rootsweep.h>
#include <stdio.h>

static void print_result(const char* name, rootsweep_status status, rootsweep_result* result) {
    printf(",\n\"%s\": {\"status\": %d, \"complete\": %d, \"reports\": %d, \"sets\": [", name, (int)status,
           rootsweep_complete(result), rootsweep_report(result) != NULL);
    for (size_t set = 0; set < rootsweep_set_count(result); ++set) {
        const size_t first = rootsweep_offsets(result)[set];
        printf("%s{\"outcome\": \"%s\", \"roots\": [", set > 0 ? ", " : "", rootsweep_outcome(result, set));
        for (size_t root = first; root < rootsweep_offsets(result)[set + 1]; ++root) {
            const double* x = rootsweep_roots(result) + 2 * root;
            printf("%s{\"x\": [%.17g, %.17g], \"verdict\": %d, \"residual\": %g}", root > first ? ", " : "",
                   x[0], x[1], rootsweep_verdicts(result)[root], rootsweep_residuals(result)[root]);
        }
        printf("]}");
    }
    printf("], \"root_count\": %zu}", rootsweep_root_count(result));
    rootsweep_result_free(result);
}

static int give_up(void* context, uint64_t done, uint64_t roots) {
    (void)context;
    return done > 0 && roots == 4;
}

int main(void) {
    static const char* const options[][2] = {
        {"backend", "cpu"},      {"device", "0"},       {"threads", "1"},         {"method", "auto"},
        {"precision", "double"}, {"tolerance", "auto"}, {"max-iterations", "90"}, {"relaxation", "1"},
        {"keep-in-box", "0"},    {"sampler", "sobol"},  {"starts", "1e3"},        {"seed", "3.0"},
        {"time-limit", "600"},   {"prove", "true"}};
    const double starts[] = {5, 1, -1, -5};
    const double values[] = {5, 12, 100, 12};
    rootsweep_solver* solver = NULL;
    rootsweep_solver* copy = NULL;
    rootsweep_result* result = NULL;

    rootsweep_status status = rootsweep_compile("x = (", &solver);
    printf("{\"bad_text\": %d, \"has_message\": %d", (int)status, rootsweep_message()[0] != '\0');
    rootsweep_compile("param r = 1; param p = 12; x^2 + y^2 = r^2; x*y = p", &solver);
    printf(", \"has_version\": %d", rootsweep_version()[0] != '\0');
    printf(", \"counts\": [%zu, %zu]", rootsweep_unknown_count(solver), rootsweep_parameter_count(solver));
    printf(", \"names\": [\"%s\", \"%s\"]", rootsweep_unknown_name(solver, 1),
           rootsweep_parameter_name(solver, 1));
    printf(", \"bad_shape\": %d", (int)rootsweep_check_shape(solver, 2, 3, 1, 1));
    printf(", \"bad_option\": %d", (int)rootsweep_set_option(solver, "method", "secant"));
    for (size_t option = 0; option < sizeof options / sizeof options[0]; ++option) {
        status = rootsweep_set_option(solver, options[option][0], options[option][1]);
        printf(", \"set %s\": %d", options[option][0], (int)status);
    }
    rootsweep_set_parameter(solver, "r", 5);
    rootsweep_copy(solver, &copy);
    rootsweep_cancel(copy);

    status = rootsweep_solve(copy, &result);
    print_result("solve", status, result);
    status = rootsweep_solve_from(solver, starts, 2, &result);
    print_result("solve_from", status, result);
    status = rootsweep_batch(solver, values, NULL, 2, &result);
    print_result("batch", status, result);
    status = rootsweep_batch(solver, values, starts, 2, &result);
    print_result("batch_from", status, result);
    rootsweep_set_option(copy, "starts", "1e14");
    rootsweep_set_option(copy, "prove", "false");
    rootsweep_set_progress(copy, give_up, NULL);
    status = rootsweep_solve(copy, &result);
    print_result("stopped", status, result);

    printf("}\n");
    rootsweep_free(copy);
    rootsweep_free(solver);
    return 0;
}
