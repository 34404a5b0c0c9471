"""Downloading and reading Wikimedia dumps."""
