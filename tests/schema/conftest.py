import pytest
from servers import ENGINES, scratch_database

from dropleaf.schema.database import Database


@pytest.fixture(params=ENGINES)
def url(request, tmp_path):
    with scratch_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def database(url):
    database = Database(url, patience=30)
    yield database
    database.close()
