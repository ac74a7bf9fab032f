"""Relations between artifacts."""
