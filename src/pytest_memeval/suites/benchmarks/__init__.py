"""One loader for each public benchmark, and what they share."""
