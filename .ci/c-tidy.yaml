# For the programs in C, which no target builds. The exceptions are those of .clang-tidy.
Checks:
  - -*
  - bugprone-*
  - performance-*
  - -bugprone-easily-swappable-parameters
  - -bugprone-narrowing-conversions
  - -bugprone-implicit-widening-of-multiplication-result
  # MPI's own constants are such casts, and its functions take a void* for the address of a pointer.
  - -performance-no-int-to-ptr
  - -bugprone-multi-level-implicit-pointer-conversion
WarningsAsErrors: '*'
