"""The articles that each mention may mean."""
