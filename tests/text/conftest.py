import pytest

import likewire


@pytest.fixture
def read(tmp_path):
    def documents(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(likewire.read(tmp_path / name))

    return documents


@pytest.fixture
def words(read):
    return lambda name, data: " ".join(" ".join(document.text for document in read(name, data)).split())
