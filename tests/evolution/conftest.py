import signal

import pytest


@pytest.fixture
def ctrl_c():
    """Tests that run in the background inherit an ignored Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
