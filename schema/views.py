"""The public views, for queries. The migrations define them."""

from sqlalchemy import column, table

_DOCUMENT = ("name", "model", "source_words", "collection", "key", "metadata")
_RESULT = (*_DOCUMENT, "words", "log_prob", "text", "risk")

document_status = table("document_status", *map(column, (*_DOCUMENT, "status", "reason", "notes")))
summaries = table("summaries", *map(column, (*_RESULT, "model_version", "notes", "stale")))
compressions = table("compressions", *map(column, (*_RESULT, "chars")))
