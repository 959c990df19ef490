/* Times one kind of work on 2 ranks at several sizes. Rank 0 prints "size value us" for each.
 *
 *   shapes blocks SIZE...      a ping-pong of 1 MiB in blocks of that size, with equal gaps
 *   shapes bytes SIZE...       a ping-pong of one block
 *   shapes stream SIZE...      256 non-blocking sends, and an answer
 *   shapes allreduce SIZE...   a sum of doubles */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, WINDOW = 256, BATCHES = 5 };

typedef struct {
    const char* kind;
    int rank;
    int size;
    MPI_Datatype blocks;
    char* out;
    char* in;
} Work;

static void stream(const Work* work) {
    MPI_Request requests[WINDOW];
    for (int item = 0; item < WINDOW; item++) {
        if (work->rank == 0) {
            MPI_Isend(work->out, work->size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[item]);
        } else {
            MPI_Irecv(work->in + ((size_t)item * work->size), work->size, MPI_BYTE, 0, 0, MPI_COMM_WORLD,
                      &requests[item]);
        }
    }
    MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void pingPong(const Work* work, int count, MPI_Datatype type) {
    for (int sender = 0; sender < 2; sender++) {
        if (work->rank == sender) {
            MPI_Send(work->out, count, type, 1 - sender, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(work->in, count, type, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

/* The same on both ranks. */
static double secondsForEach(const Work* work, int times) {
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    for (int time = 0; time < times; time++) {
        if (strcmp(work->kind, "blocks") == 0) {
            pingPong(work, 1, work->blocks);
        } else if (strcmp(work->kind, "bytes") == 0) {
            pingPong(work, work->size, MPI_BYTE);
        } else if (strcmp(work->kind, "stream") == 0) {
            stream(work);
        } else {
            MPI_Allreduce(work->out, work->in, work->size / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
    }
    seconds = (seconds + MPI_Wtime()) / times;
    MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return seconds;
}

int main(int argc, char** argv) {
    Work work = {argv[1], 0, 0, MPI_DATATYPE_NULL, malloc((size_t)2 * MIB), malloc((size_t)2 * MIB)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &work.rank);
    for (int at = 0; at < 2 * MIB; at++) {
        work.out[at] = work.in[at] = (char)(at % 8 == 7 ? 64 : 1);
    }
    for (int argument = 2; argument < argc; argument++) {
        work.size = (int)strtol(argv[argument], NULL, 10);
        MPI_Type_vector(MIB / work.size, work.size, 2 * work.size, MPI_BYTE, &work.blocks);
        MPI_Type_commit(&work.blocks);
        secondsForEach(&work, 8);
        const int times = 1 + (int)(0.002 / secondsForEach(&work, 4));
        double least = secondsForEach(&work, times);
        for (int batch = 1; batch < BATCHES; batch++) {
            const double seconds = secondsForEach(&work, times);
            least = seconds < least ? seconds : least;
        }
        if (work.rank == 0) {
            printf("%d %.4f us\n", work.size, least * 1e6);
        }
        MPI_Type_free(&work.blocks);
    }
    free(work.out);
    free(work.in);
    return MPI_Finalize();
}
