"""The stages from a dump to a knowledge base, and how they are run."""
