from collections.abc import Callable
from pathlib import Path

import pytest
from promises import check_layout

from dropleaf.compress.errors import DocumentSkipped
from dropleaf.compress.readers import Ignored, ReadOptions, Record, read_paths


@pytest.fixture
def read(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[..., dict[str, str]]:
    """Saves a file, if given its content, and reads it: each name with its text, or why it has none."""
    monkeypatch.chdir(tmp_path)

    def save_and_read(name: str, content: str | bytes | None = None, **options: object) -> dict[str, str]:
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = {}
        for item in read_paths([name], ReadOptions(**options)):
            assert item.name not in found
            if isinstance(item, Record):
                check_layout(item.document)
                found[item.name] = item.document.text
            elif isinstance(item, Ignored):
                found[item.name] = f"ignored: {item.reason}"
            else:
                status = "skipped" if isinstance(item.error, DocumentSkipped) else "failed"
                found[item.name] = f"{status}: {item.error}"
        return found

    return save_and_read
