"""What all the tests share."""

import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no test that a slow machine can fail.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("promises")


@pytest.fixture
def tokenizer_file(tmp_path):
    """Its path, and a function that counts as it does. Like many such files, it asks for truncation."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_truncation(8)
    tokenizer.save(str(path := tmp_path / "tokenizer.json"))
    tokenizer.no_truncation()
    return path, lambda text: len(tokenizer.encode(text).ids)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--fail-on-skip", action="store_true", help="fail the run if any test is skipped")


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_main = not hasattr(session.config, "workerinput")
    if is_main and session.config.getoption("--fail-on-skip") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which --fail-on-skip forbids.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
