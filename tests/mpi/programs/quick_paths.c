/* The calls that have quicker ways: small plain messages, tests that find nothing, and lone long messages. */
#include "common.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { LONG = 300000, MANY = 100 };

/* As a container's default rules do. */
static void forbidReads(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void passLongMessages(void) {
    int* const values = malloc(LONG * sizeof *values);
    for (int turn = 0; turn < 6; turn++) {
        for (int at = 0; at < LONG; at++) {
            values[at] = rank == turn % 2 ? at + turn : -1;
        }
        if (rank == turn % 2) {
            MPI_Send(values, LONG, MPI_INT, 1 - rank, turn, WORLD);
        } else {
            MPI_Recv(values, LONG, MPI_INT, 1 - rank, turn, WORLD, MPI_STATUS_IGNORE);
        }
        for (int at = 0; at < LONG; at++) {
            CHECK(values[at] == at + turn);
        }
    }
    free(values);
}

static void sendSmallMessages(MPI_Comm comm) {
    int values[MANY];
    MPI_Request requests[MANY];
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    for (int at = MANY - 1; at >= 0; at--) {
        values[at] = at;
        MPI_Isend(&values[at], at == 60 ? 2 : 1, MPI_INT, 0, at, comm, &requests[at]);
    }
    CHECK(MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS);
}

/* The message with the tag 60 is too long, and the last of the receives is cancelled. */
static void receiveSmallMessages(MPI_Comm comm) {
    int values[MANY + 1];
    MPI_Request requests[MANY + 1];
    MPI_Status statuses[MANY + 1];
    int flag = 1;
    int index = 0;
    for (int at = 0; at <= MANY; at++) {
        MPI_Irecv(&values[at], 1, MPI_INT, at % 2 == 0 ? 1 : MPI_ANY_SOURCE, at, comm, &requests[at]);
    }
    for (int poll = 0; poll < 1000; poll++) {
        CHECK(MPI_Testany(MANY, requests, &index, &flag, statuses) == MPI_SUCCESS && !flag &&
              index == MPI_UNDEFINED);
        CHECK(MPI_Testall(MANY, requests, &flag, statuses) == MPI_SUCCESS && !flag);
    }
    MPI_Send(NULL, 0, MPI_INT, 1, 0, comm);
    while (!flag) {
        MPI_Test(&requests[0], &flag, &statuses[0]);
    }
    MPI_Cancel(&requests[MANY]);
    CHECK(MPI_Waitall(MANY, &requests[1], &statuses[1]) == MPI_ERR_IN_STATUS);
    for (int at = 0; at < MANY; at++) {
        int count = 0;
        int class = MPI_SUCCESS;
        MPI_Get_count(&statuses[at], MPI_INT, &count);
        MPI_Error_class(at > 0 ? statuses[at].MPI_ERROR : MPI_SUCCESS, &class);
        CHECK(class == (at == 60 ? MPI_ERR_TRUNCATE : MPI_SUCCESS) && requests[at] == MPI_REQUEST_NULL);
        CHECK(values[at] == at && statuses[at].MPI_SOURCE == 1 && statuses[at].MPI_TAG == at && count == 1);
    }
    MPI_Test_cancelled(&statuses[MANY], &flag);
    CHECK(flag);
}

/* All ranks but the first poll for ever, with so many steps of work in between. Without work they poll many
 * requests. */
static void pollInVain(long steps) {
    enum { REQUESTS = 300 };
    MPI_Request requests[REQUESTS];
    volatile unsigned sum = 1;
    for (int at = 0; at < REQUESTS; at++) {
        MPI_Irecv(NULL, 0, MPI_INT, rank == 0 ? 1 : 0, at, WORLD, &requests[at]);
    }
    for (int flag = 0, index = 0; rank > 0 && !flag;) {
        MPI_Testany(steps > 0 ? 1 : REQUESTS, requests, &index, &flag, MPI_STATUS_IGNORE);
        for (long step = 0; step < steps; step++) {
            sum = (sum * 31) + 1;
        }
    }
    MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    if (strcmp(argv[1], "small") == 0) {
        MPI_Comm reversed = MPI_COMM_NULL;
        MPI_Comm_split(WORLD, 0, -rank, &reversed);
        MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
        for (int pass = 0; pass < 30; pass++) {
            (rank == 0 ? sendSmallMessages : receiveSmallMessages)(reversed);
        }
        MPI_Comm_free(&reversed);
    } else if (strcmp(argv[1], "polls") == 0) {
        pollInVain(strtol(argv[2], NULL, 10));
    } else {
        if (strcmp(argv[1], "forbidden") == 0) {
            forbidReads();
        }
        passLongMessages();
    }
    printf("done\n");
    return MPI_Finalize();
}
