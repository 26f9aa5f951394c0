/* Where a circle meets a hyperbola.
 *
 *   cc solve.c $(pkg-config --cflags --libs rootsweep) */

#include <rootsweep.h>
#include <stdio.h>

int main(void) {
    rootsweep_solver* solver = NULL;
    rootsweep_result* result = NULL;
    rootsweep_status status = rootsweep_compile("param r = 1; x^2 + y^2 = r^2; x*y = 12", &solver);
    if (status == ROOTSWEEP_OK) status = rootsweep_set_parameter(solver, "r", 5);
    if (status == ROOTSWEEP_OK) status = rootsweep_solve(solver, &result);
    if (status != ROOTSWEEP_OK) fprintf(stderr, "%s\n", rootsweep_message());

    const double* roots = rootsweep_roots(result);
    for (size_t k = 0; k < rootsweep_root_count(result); ++k)
        printf("%g %g\n", roots[2 * k], roots[2 * k + 1]);

    rootsweep_result_free(result);
    rootsweep_free(solver);
    return (int)status;
}
