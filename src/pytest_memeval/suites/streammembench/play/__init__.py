"""Playing StreamMemBench, whose answers and feedback go back into the memory."""
