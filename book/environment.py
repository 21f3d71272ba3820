"""Set the environment in which chapters run, in the build and under pytest.

The build calls ``prepare``, and pytest loads this file as a plugin.
"""

import os
from pathlib import Path


def make_data_folders_absolute() -> None:
    """Notebooks run in the folder that they lie in."""
    for name in ("GRAPH_DATA", "GRAPH_FILES"):
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).expanduser().resolve())


def prepare() -> None:
    os.environ["BOOK_BUILD"] = "1"  # Chapters 10 and 11 then keep their rerun short.
    if os.environ.get("BOOK_STRICT"):
        os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("strict.py"))
    make_data_folders_absolute()


def pytest_configure() -> None:
    prepare()
