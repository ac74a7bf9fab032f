"""Thin adapters that serve the table of operations over HTTP and MCP."""
