import pytest

from uncoarsen.core.arguments import as_flags


@pytest.fixture(autouse=True)
def messages_name_flags():
    with as_flags():
        yield
