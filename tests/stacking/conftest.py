import pytest


@pytest.fixture(scope="session")
def reference(shared):
    """A table of scores that was computed apart from this code."""
    import pandas as pd

    return lambda name: pd.read_csv(shared / f"data/scores/{name}.csv", keep_default_na=False)
