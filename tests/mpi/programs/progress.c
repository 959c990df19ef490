/* What the library's quick ways must not change. The argument names one of three parts, each for two ranks.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { HELD = 3, CALLS = 8, TURNS = 10000 };

static int rank;

static void makeCall(int call, MPI_Request* sends) {
    int flag = 0;
    MPI_Request none = MPI_REQUEST_NULL;
    switch (call) {
    case 0: MPI_Wait(&sends[0], MPI_STATUS_IGNORE); break;
    case 1: MPI_Test(&sends[0], &flag, MPI_STATUS_IGNORE); break;
    case 2: MPI_Request_get_status(sends[0], &flag, MPI_STATUS_IGNORE); break;
    case 3: MPI_Test(&none, &flag, MPI_STATUS_IGNORE); break;
    case 4: MPI_Recv(&flag, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); break;
    case 5: MPI_Iprobe(1, 99, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); break;
    case 6: MPI_Bsend(&flag, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD); break;
    default: MPI_Send(&flag, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    }
}

/* After a call that is over at once, rank 0 stays outside MPI until a file tells it that rank 1 has
 * everything. */
static void batches(void) {
    const struct timespec moment = {0, 1000000};
    int values[HELD] = {0};
    MPI_Request sends[HELD];
    for (int call = 0; call < CALLS; ++call) {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int index = 0; index < HELD; ++index) {
            if (rank == 0) {
                MPI_Isend(&values[index], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &sends[index]);
            } else {
                MPI_Recv(&values[index], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }
        }
        if (rank == 1) {
            puts(symlink("nowhere", "signal") == 0 ? "arrived" : "early");
            continue;
        }
        makeCall(call, sends);
        for (int waited = 0; unlink("signal") != 0; ++waited) {
            if (waited == 20000) {
                MPI_Abort(MPI_COMM_WORLD, 10 + call);
            }
            nanosleep(&moment, NULL);
        }
        MPI_Waitall(HELD, sends, MPI_STATUSES_IGNORE);
    }
}

static void* sendHalf(void* first) {
    for (int value = *(int*)first; value < *(int*)first + TURNS; ++value) {
        MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    return NULL;
}

/* The two threads do not keep apart by themselves. */
static void threads(void) {
    int firsts[2] = {0, TURNS};
    long sum = 0;
    if (rank == 0) {
        pthread_t other = 0;
        pthread_create(&other, NULL, sendHalf, &firsts[1]);
        sendHalf(&firsts[0]);
        pthread_join(other, NULL);
        return;
    }
    for (int count = 0; count < 2 * TURNS; ++count) {
        MPI_Recv(firsts, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sum += firsts[0];
    }
    printf("sum %ld\n", sum);
}

static void plain(void) {
    int values[4] = {0};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int count = 0; count < 4; ++count) {
            MPI_Recv(values, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        }
        return;
    }
    MPI_Send(values, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    MPI_Isend(values, 2, MPI_INT, 1, 2, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, &status);
    MPI_Isend(values, 3, MPI_INT, 1, 3, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &values[3]);
    printf("cancelled %d\n", values[3]);
    MPI_Isend(values, 4, MPI_INT, 1, 4, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send(NULL, 0, MPI_INT, 1, 5, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int count, char** words) {
    int level = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(words[1], "batches") == 0) {
        batches();
    } else if (strcmp(words[1], "threads") == 0) {
        threads();
    } else {
        plain();
    }
    MPI_Finalize();
    return 0;
}
