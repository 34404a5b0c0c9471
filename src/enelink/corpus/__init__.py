"""Documents, their formats and their scores."""
