/* Integrates 4 / (1 + x * x) from 0 to 1. With 8 ranks, the chart shows the trees of a broadcast and a
 * reduction. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    int rank, size;
    long slices = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    if (rank == 0) {
        slices = argc > 1 ? strtol(argv[1], NULL, 10) : 100000;
    }
    MPI_Bcast(&slices, 1, MPI_LONG, 0, MPI_COMM_WORLD);

    double part = 0, pi = 0;
    for (long slice = rank; slice < slices; slice += size) {
        double x = ((double)slice + 0.5) / (double)slices;
        part += 4 / (1 + x * x) / (double)slices;
    }
    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);

    if (rank == 0) {
        printf("With %ld slices, pi is about %.8f.\n", slices, pi);
    }
    MPI_Finalize();
    return 0;
}
