"""What every domain stands on: the store, its one writer, and the table of operations."""
