"""`python -m pytest_memeval` is the `memeval` command."""

from pytest_memeval.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
