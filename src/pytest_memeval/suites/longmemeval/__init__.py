"""LongMemEval: 500 questions, each with a history of its own."""
