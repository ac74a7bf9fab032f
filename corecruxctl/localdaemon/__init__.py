"""This user's own daemon: its process, settings, log and service."""
