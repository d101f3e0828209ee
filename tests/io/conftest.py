import pytest

import actionbow as ab


@pytest.fixture(scope="session")
def read_table(tmp_path_factory):
    """A function that saves a DataFrame or text, and reads the file."""
    directory = tmp_path_factory.mktemp("tables")

    def write_and_read(table, suffix=".csv", reader=ab.read, **options):
        path = directory / f"take{suffix}"
        path.write_bytes((table if isinstance(table, str) else table.to_csv(index=False)).encode())
        return reader(path, **options)

    return write_and_read
