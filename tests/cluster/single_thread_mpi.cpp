#include <mpi.h>

/// Preloaded, this makes the MPI library one that allows no threads.
extern "C" __attribute__((visibility("default"))) int MPI_Init_thread(int* argc, char*** argv,
                                                                      int /*required*/, int* provided) {
    return PMPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}
