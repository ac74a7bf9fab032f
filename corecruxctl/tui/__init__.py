"""The terminal console. It calls the daemon through the same client as the commands."""
