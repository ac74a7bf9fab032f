"""Finding and ordering facts: the term index, the columns that filter and rank, and query terms."""
