"""The tables. All but the inbox are private: users read the views, which the migrations define.

Times are seconds since 1970 by the database's clock.
"""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


class JobState(StrEnum):
    READY = "ready"  # may be sent once `due` has passed
    SENT = "sent"  # named in a message; ready again if nobody claims it by `due`
    RUNNING = "running"  # leased until `due`


PREFIX = "dropleaf_"

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_name)s_key",
        "ix": "%(table_name)s_%(column_0_name)s_idx",
    }
)

_Id = BigInteger().with_variant(Integer(), "sqlite")  # SQLite numbers only an INTEGER key
_QUEUED = text("status = 'queued'")

models = Table(
    "dropleaf_models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),  # as typed
    Column("version", Text, nullable=False),
    Column("location", Text, nullable=False),  # the name, or a folder's absolute path
    Column("token", Text, nullable=False),  # random; it ends the names of this model's queues
    Column("scoring", Integer, nullable=False, server_default="1"),  # it rises from release to release
    # When a worker last found that it has this version, and that it has not.
    Column("served_at", Double),
    Column("refused_at", Double),
    UniqueConstraint("name", "version"),
)

documents = Table(
    "dropleaf_documents",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("model_id", ForeignKey(models.c.id), nullable=False),
    Column("options", Text, nullable=False),  # JSON
    Column("fingerprint", LargeBinary),  # of the source and options; NULL if the text was not read
    Column("source_words", Integer),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("changed_at", Double, nullable=False),
    Column("collection", Text),
    Column("key", Text),
    Column("metadata", JSONB(none_as_null=True).with_variant(JSON(none_as_null=True), "sqlite")),
    Column("priority", Integer, nullable=False, server_default="0"),
    Column("read_at", Double),  # when the reading of its input began; a later reading wins
    UniqueConstraint("name", "model"),
    Index(None, "status", "model_id", "changed_at", "id"),
    Index(None, "collection", "key"),
    sqlite_autoincrement=True,
)
Index(
    "dropleaf_documents_queued_idx",
    *documents.c["status", "model_id"],
    documents.c.priority.desc(),
    *documents.c["changed_at", "id"],
    sqlite_where=_QUEUED,
    postgresql_where=_QUEUED,
)

# How each collection was last submitted under each model. Its rows in the inbox get the same.
collections = Table(
    "dropleaf_collections",
    metadata,
    Column("name", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("model_id", ForeignKey(models.c.id), nullable=False),
    Column("options", Text, nullable=False),
)

# Public. It has no constraints, so that a bad row never aborts the application's own transaction.
inbox = Table(
    "dropleaf_inbox",
    metadata,
    Column("collection", Text),
    Column("key", Text),
    Column("text", Text),
    Column("metadata", Text),
    Column("priority", Integer, server_default="0"),
    Column("id", _Id, Identity(), primary_key=True),  # unlike a serial, it needs no grant of its own
    sqlite_autoincrement=True,
)
Index(None, inbox.c.priority.desc(), inbox.c.id)

sources = Table(
    "dropleaf_sources",
    metadata,
    Column("document_id", ForeignKey(documents.c.id), primary_key=True),
    Column("text", Text, nullable=False),
    Column("layout", Text, nullable=False),  # JSON: blocks and atoms
)

# Triggers append a row for each change to `documents`, so that counting never scans it and no two
# transactions wait on one counter. The sum for a model and status is the count.
tallies = Table(
    "dropleaf_tallies",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("model_id", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("documents", Integer, nullable=False),
)

# Only a running document has jobs and parses. A job is deleted as it finishes.
jobs = Table(
    "dropleaf_jobs",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("document_id", ForeignKey(documents.c.id), nullable=False),
    Column("queue", Text, nullable=False),
    Column("part", Integer, nullable=False),  # from 1 for syntax, otherwise 0
    Column("words", Integer, nullable=False),  # how much work it is
    Column("state", Text, nullable=False),
    Column("due", Double, nullable=False),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("message_id", Text),  # new with each sending: the fencing token
    Column("worker", Text),  # who sent it or, once it runs, who holds it
    Column("priority", Integer, nullable=False, server_default="0"),  # its document's
    Column("losses", Integer, nullable=False, server_default="0"),  # of whole workers that held it
    UniqueConstraint("document_id", "part"),
)
Index(None, jobs.c.state, jobs.c.queue, jobs.c.priority.desc(), jobs.c.due, jobs.c.id)

parses = Table(
    "dropleaf_parses",
    metadata,
    Column("document_id", ForeignKey(documents.c.id), primary_key=True),
    Column("part", Integer, primary_key=True),  # 0: the discourse analysis
    Column("data", LargeBinary, nullable=False),  # a syntax job's input, and then its output
)

results = Table(
    "dropleaf_results",
    metadata,
    Column("document_id", ForeignKey(documents.c.id), primary_key=True),
    Column("model_version", Text, nullable=False),
    Column("source_words", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    Column("log_prob", Double, nullable=False),
    Column("notes", Text),
    Column("text", Text, nullable=False),
    Column("risk", Double),
    Column("stale", Boolean, nullable=False, server_default=false()),
)

# `lengths` and `pieces` come and go with their row in `results`. A foreign key would cost more to check
# than their rows cost to write.
lengths = Table(
    "dropleaf_lengths",
    metadata,
    Column("document_id", _Id, primary_key=True),
    Column("words", Integer, primary_key=True),
    Column("log_prob", Double, nullable=False),
    Column("risk", Double),
    Column("chars", Integer),  # NULL if an earlier release stored the row
    sqlite_with_rowid=False,
)

# One wording of one sentence, with the space before it. A length's text is the pieces that it uses, in order.
pieces = Table(
    "dropleaf_pieces",
    metadata,
    Column("document_id", _Id, primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("shortest", Integer, nullable=False),
    Column("longest", Integer, nullable=False),
    # The lengths between those two at which the piece goes out of use or comes back, ascending. NULL: none.
    Column("switches", ARRAY(Integer).with_variant(JSON(), "sqlite")),
    Column("text", Text, nullable=False),
    sqlite_with_rowid=False,
)
