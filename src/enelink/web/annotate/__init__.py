"""The annotation page: the linker proposes, and a person confirms."""
