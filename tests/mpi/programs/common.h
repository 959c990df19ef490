/* These programs print what they see, and the tests compare that between MPICH and Rankscope. CHECK is for
 * what the standard fixes, so that two libraries cannot agree on something wrong. They run on 4 ranks. */
#pragma once

/* NOLINTBEGIN: C, for C++ too */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __LINE__)

static int rank, size;

static inline void check(int holds, const char* text, int line) {
    if (!holds) {
        fprintf(stderr, "rank %d, line %d: %s\n", rank, line, text);
        MPI_Abort(WORLD, 99);
    }
}

/* In one write, so that lines do not mix. */
static inline void show(const char* format, ...) {
    char line[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    printf("%d: %s\n", rank, line);
}

static inline void showInts(const char* title, const int* values, int count) {
    char line[1500] = "";
    for (int i = 0; i < count; ++i) {
        snprintf(line + strlen(line), sizeof line - strlen(line), " %d", values[i]);
    }
    show("%s:%s", title, line);
}

static inline unsigned sumOf(const void* data, size_t bytes) {
    unsigned sum = 0;
    for (size_t i = 0; i < bytes; ++i) {
        sum = sum * 31 + ((const unsigned char*)data)[i];
    }
    return sum;
}

static inline int classOf(int code) {
    int found = -1;
    MPI_Error_class(code, &found);
    return found;
}

static inline void begin(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
}

static inline int end(void) {
    show("done");
    return MPI_Finalize();
}
/* NOLINTEND */
