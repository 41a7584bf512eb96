"""Counts a language model's tokens with its `tokenizer.json`."""

from pathlib import Path

from ..errors import UsageError


class TokenCounter:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # the library raises nothing narrower
            raise UsageError(f"cannot read {path} as a tokenizer.json: {error}") from None
        # Many files ask for these, and then every long text would seem to have the same length.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def __call__(self, text: str) -> int:
        try:
            return len(self._tokenizer.encode(text.encode("utf-8", "replace").decode()).ids)
        except Exception as error:
            raise UsageError(f"the tokenizer cannot encode the text: {error}") from None
