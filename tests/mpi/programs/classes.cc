// With MPICH's classes for C++, which live in a library of their own that calls the MPI library.
#include <mpi.h>

#include <iostream>

int main() {
    MPI::Init();
    const int rank = MPI::COMM_WORLD.Get_rank();
    int sum = 0;
    MPI::COMM_WORLD.Allreduce(&rank, &sum, 1, MPI::INT, MPI::SUM);
    if (rank == 0) {
        std::cout << sum << '\n';
    }
    MPI::Finalize();
}
