import pytest

from coverfinder.recognition.by_lettering import SpineRecogniser


@pytest.fixture(scope="session")
def recogniser():
    return SpineRecogniser(threads=1)
