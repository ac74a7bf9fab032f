"""Wiring of agent clients, and the one safe editor of their settings files."""
