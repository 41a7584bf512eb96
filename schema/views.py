"""The public views, for queries. The migrations define them."""

from sqlalchemy import column, table

_COMMON = ("name", "model", "words", "source_words", "log_prob", "text")

document_status = table(
    "document_status", *map(column, ("name", "model", "status", "reason", "source_words", "notes"))
)
summaries = table("summaries", *map(column, (*_COMMON, "model_version", "notes", "risk")))
compressions = table("compressions", *map(column, (*_COMMON, "risk")))
