"""Running a circuit: exact sums for single rows, bit-parallel code for many."""
