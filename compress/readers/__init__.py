"""Files, folders and standard input, as a stream of named documents."""

from .items import Ignored, ReadOptions, Record, Rejected
from .paths import read_paths

__all__ = ["Ignored", "ReadOptions", "Record", "Rejected", "read_paths"]
