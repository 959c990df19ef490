/* The processor time that two ranks spend on a small message when neither waits for the other, nor for the
 * recorder. With and without a recording, the difference is what its events cost the ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BURSTS = 21, WINDOWS = 30, WINDOW = 50, BURST = WINDOWS * WINDOW };

static int compare(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void rest(long milliseconds) {
    const struct timespec time = {0, milliseconds * 1000000};
    nanosleep(&time, NULL);
}

static double processorTime(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void transferWindow(int rank) {
    double values[WINDOW] = {0};
    MPI_Request requests[WINDOW];
    for (int index = 0; index < WINDOW; ++index) {
        if (rank == 0) {
            MPI_Isend(&values[index], 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[index]);
        } else {
            MPI_Irecv(&values[index], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[index]);
        }
    }
    MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
}

int main(int count, char** words) {
    int rank = 0;
    double times[BURSTS];
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int burst = 0; burst < BURSTS; ++burst) {
        MPI_Barrier(MPI_COMM_WORLD);
        rest(rank == 0 ? 1 : 20);
        const double start = processorTime();
        for (int window = 0; window < WINDOWS; ++window) {
            transferWindow(rank);
        }
        times[burst] = processorTime() - start;
        rest(rank == 0 ? 40 : 20);
    }
    qsort(times, BURSTS, sizeof *times, compare);
    double both = 0;
    MPI_Reduce(&times[BURSTS / 2], &both, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("message %.2f ns\nmessages %d all\n", both * 1e9 / BURST, BURSTS * BURST);
    }
    MPI_Finalize();
    return 0;
}
