/* Rank 0 makes small calls in functions of their own, for an instruction counter. It pauses outside them
 * until rank 1's messages are there, so that no spinning is counted. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { WINDOW = 64, DATA = 1, GO = 2 };

typedef struct {
    int rank;
    double out[WINDOW];
    double in[WINDOW];
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
} Messages;

#define COUNTED __attribute__((noinline)) static void

static void letArrive(const Messages* messages) {
    const struct timespec pause = {0, 300000};
    if (messages->rank == 0) {
        nanosleep(&pause, NULL);
    }
}

COUNTED count_irecv(Messages* messages) {
    for (int item = 0; item < WINDOW; item++) {
        MPI_Irecv(&messages->in[item], 1, MPI_DOUBLE, 1 - messages->rank, DATA, MPI_COMM_WORLD,
                  &messages->requests[item]);
    }
}

COUNTED count_arrival(Messages* messages) {
    MPI_Waitall(WINDOW, messages->requests, messages->statuses);
}

COUNTED count_isend(Messages* messages) {
    for (int item = 0; item < WINDOW; item++) {
        MPI_Isend(&messages->out[item], 1, MPI_DOUBLE, 1 - messages->rank, DATA, MPI_COMM_WORLD,
                  &messages->requests[item]);
    }
    MPI_Waitall(WINDOW, messages->requests, messages->statuses);
}

COUNTED count_send(Messages* messages, int tag) {
    MPI_Send(messages->out, 1, MPI_DOUBLE, 1 - messages->rank, tag, MPI_COMM_WORLD);
}

COUNTED count_recv(Messages* messages, int tag) {
    MPI_Recv(messages->in, 1, MPI_DOUBLE, 1 - messages->rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

COUNTED count_test(Messages* messages) {
    int done = 0;
    for (int item = 0; item < WINDOW; item++) {
        MPI_Test(&messages->requests[0], &done, MPI_STATUS_IGNORE);
    }
}

COUNTED count_allreduce(Messages* messages) {
    MPI_Allreduce(messages->out, messages->in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

COUNTED count_bcast(Messages* messages) {
    for (int item = 0; item < WINDOW; item++) {
        MPI_Bcast(messages->out, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD);
    }
}

static void play(Messages* messages) {
    if (messages->rank == 0) {
        count_irecv(messages);
        count_test(messages);
        count_send(messages, GO);
        letArrive(messages);
        count_arrival(messages);
        count_isend(messages);
        letArrive(messages);
        count_recv(messages, GO);
    } else {
        count_recv(messages, GO);
        count_isend(messages);
        count_irecv(messages);
        count_arrival(messages);
        count_send(messages, GO);
    }
    letArrive(messages);
    count_allreduce(messages);
    letArrive(messages);
    count_bcast(messages);
}

int main(int argc, char** argv) {
    Messages messages = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &messages.rank);
    for (long pass = strtol(argv[1], NULL, 10); pass > 0; pass--) {
        play(&messages);
    }
    return MPI_Finalize();
}
