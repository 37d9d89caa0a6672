import pytest

from loadstone._cli.main import main


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file in a folder that becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save


@pytest.fixture
def shell(save, capsys):
    """Runs a command, checks its status, and returns all that it printed."""

    def shell(*arguments, status=0):
        found = main([*arguments[0].split(), *arguments[1:]])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return shell
