/* Rank 1 is refused its SRBuf, so it cannot unpack rank 0's puts. Some call must say so each time. */
#include "common.h"

enum { CELLS = 1000 };

int main(void) {
    static int cells[2 * CELLS];
    static int values[CELLS];
    MPI_Win win = MPI_WIN_NULL;
    MPI_Datatype sparse = MPI_DATATYPE_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group peer = MPI_GROUP_NULL;
    int fetched = 0;
    begin();
    MPI_Type_vector(CELLS, 1, 2, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &peer);
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);

    MPI_Win_fence(0, win);
    if (rank == 0) {
        MPI_Put(values, CELLS, MPI_INT, 1, 0, 1, sparse, win);
        MPI_Get(&fetched, 1, MPI_INT, 1, 1, 1, MPI_INT, win);
    }
    CHECK(classOf(MPI_Win_fence(MPI_MODE_NOSUCCEED, win)) == (rank == 0 ? MPI_ERR_NO_MEM : MPI_SUCCESS));

    if (rank == 0) {
        MPI_Win_start(peer, 0, win);
        MPI_Put(values, CELLS, MPI_INT, 1, 0, 1, sparse, win);
        CHECK(MPI_Win_complete(win) == MPI_SUCCESS);
    } else {
        MPI_Win_post(peer, 0, win);
        CHECK(classOf(MPI_Win_wait(win)) == MPI_ERR_NO_MEM);
    }
    CHECK(MPI_Win_free(&win) == MPI_SUCCESS);
    MPI_Group_free(&peer);
    MPI_Group_free(&world);
    MPI_Type_free(&sparse);
    return end();
}
