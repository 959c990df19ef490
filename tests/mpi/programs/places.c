/* Says where each rank is, and who shares its memory. Rank 0 sums the numbers of its input, and all pass that
 * round. */
#include "common.h"

int main(int argc, char** argv) {
    int length = 0;
    int neighbours = 0;
    int found = 0;
    const int* global = NULL;
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Comm shared;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Get_processor_name(host, &length);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    MPI_Comm_size(shared, &neighbours);
    MPI_Comm_get_attr(WORLD, MPI_WTIME_IS_GLOBAL, (void*)&global, &found);

    enum { COUNT = 100000 };
    static long sums[COUNT];
    char line[100];
    while (rank == 0 && fgets(line, sizeof line, stdin) != NULL) {
        sums[COUNT - 1] += strtol(line, NULL, 10);
    }
    if (rank > 0) {
        MPI_Recv(sums, COUNT, MPI_LONG, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
    if (rank < size - 1) {
        MPI_Send(sums, COUNT, MPI_LONG, rank + 1, 0, WORLD);
    }
    printf("%d on %s with %d, global %d: %ld %s %s\n", rank, host, neighbours, *global, sums[COUNT - 1],
           getenv("GREETING"), argv[argc - 1]);
    MPI_Finalize();
    return 0;
}
