/* Heat spreads around a cylinder. Each rank holds some columns, and swaps its outer ones with its neighbours.
 *
 * It has a bug. `halo 1000` finishes, and `halo 100000` hangs. Why? */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 8, WIDTH = COLUMNS + 2, ROUNDS = 3, TO_LEFT = 1, TO_RIGHT = 2 };

static void smooth(double* row) {
    double before = row[0];
    for (int column = 1; column <= COLUMNS; ++column) {
        double here = row[column];
        row[column] = (before + 2 * here + row[column + 1]) / 4;
        before = here;
    }
}

int main(int argc, char** argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = (rank + size - 1) % size, right = (rank + 1) % size;

    int rows = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    double(*grid)[WIDTH] = rows > 0 ? calloc((size_t)rows, sizeof *grid) : NULL;
    if (grid == NULL) {
        fprintf(stderr, "usage: halo [ROWS]\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    grid[0][1] = rank == 0 ? 100 : 0;

    MPI_Datatype column;
    MPI_Type_vector(rows, 1, WIDTH, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);

    for (int round = 0; round < ROUNDS; ++round) {
        MPI_Send(&grid[0][COLUMNS], 1, column, right, TO_RIGHT, MPI_COMM_WORLD);
        MPI_Recv(&grid[0][0], 1, column, left, TO_RIGHT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(&grid[0][1], 1, column, left, TO_LEFT, MPI_COMM_WORLD);
        MPI_Recv(&grid[0][COLUMNS + 1], 1, column, right, TO_LEFT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int row = 0; row < rows; ++row) {
            smooth(grid[row]);
        }
    }

    double heat = 0, total = 0;
    for (int index = 1; index <= COLUMNS; ++index) {
        heat += grid[0][index];
    }
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("After %d rounds the heat is %g.\n", ROUNDS, total);
    }
    MPI_Type_free(&column);
    free(grid);
    MPI_Finalize();
    return 0;
}
