import pytest

from tests.meaning.support import Service


@pytest.fixture
def service():
    service = Service()
    yield service
    service.close()
