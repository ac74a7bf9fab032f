"""The one client of the daemon, and how it finds its URL and credential."""
