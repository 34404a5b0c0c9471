"""`python -m enelink` is the `enelink` command."""

from enelink.cli import main

if __name__ == "__main__":
    main()
