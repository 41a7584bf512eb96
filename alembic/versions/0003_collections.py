"""Add collections, priorities, the inbox and the backlog. No stored length is rewritten."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"

FIRST = import_module("dropleaf.migrations.versions.0001_initial")
SECOND = import_module("dropleaf.migrations.versions.0002_risk")

FILING = "d.collection, d.key, d.metadata"
VIEWS = {
    "document_status": f"""
        SELECT d.name, d.model, d.status, d.reason, d.source_words, r.notes, {FILING}
        FROM dropleaf_documents d LEFT JOIN dropleaf_results r ON r.document_id = d.id""",
    "summaries": f"""
        SELECT d.name, d.model, r.words, r.source_words, r.log_prob, r.text, r.model_version, r.notes, r.risk,
            {FILING}, r.stale
        FROM dropleaf_documents d JOIN dropleaf_results r ON r.document_id = d.id""",
    # Only a length that an earlier release stored has to build its text to know its size.
    "compressions": f"""
        SELECT d.name, d.model, l.words,
            (SELECT r.source_words FROM dropleaf_results r WHERE r.document_id = d.id) AS source_words,
            l.log_prob,
            ({{text}}) AS text,
            l.risk, {FILING},
            coalesce(l.chars, length(({{text}}))) AS chars
        FROM dropleaf_documents d JOIN dropleaf_lengths l ON l.document_id = d.id""",
}

# A model is left out once workers have lacked it for a minute longer than any has had it. The inbox is not
# yet counted in words, which have about six bytes. The limits keep the query cheap on a long queue.
BACKLOG = """
    CREATE VIEW dropleaf_backlog AS SELECT CAST(coalesce(sum(words), 0) AS bigint) AS words FROM (
        SELECT words FROM (
            SELECT d.source_words AS words
            FROM dropleaf_models m JOIN dropleaf_documents d ON d.model_id = m.id
            WHERE d.status IN ('queued', 'running')
                AND (m.refused_at IS NULL OR m.served_at > m.refused_at - 60)
            LIMIT 100000
        ) AS accepted
        UNION ALL
        SELECT words FROM (
            SELECT coalesce({size}(text), 0) / 6 + 1 AS words FROM dropleaf_inbox LIMIT 100000
        ) AS arriving
    ) AS waiting"""


def _columns() -> dict[str, list[sa.Column]]:  # type: ignore[type-arg]
    def zero(name: str) -> sa.Column[int]:
        return sa.Column(name, sa.Integer(), nullable=False, server_default="0")

    return {
        "dropleaf_models": [sa.Column("served_at", sa.Double()), sa.Column("refused_at", sa.Double())],
        "dropleaf_documents": [
            sa.Column("collection", sa.Text()),
            sa.Column("key", sa.Text()),
            sa.Column("metadata", JSONB().with_variant(sa.JSON(), "sqlite")),
            zero("priority"),
            sa.Column("read_at", sa.Double()),
        ],
        "dropleaf_jobs": [zero("priority"), zero("losses")],
        "dropleaf_results": [sa.Column("stale", sa.Boolean(), nullable=False, server_default=sa.false())],
        "dropleaf_lengths": [sa.Column("chars", sa.Integer())],
    }


def upgrade() -> None:
    for table, columns in _columns().items():
        for column in columns:
            op.add_column(table, column)
    # What these were made from is not known, only that their documents were submitted again.
    op.execute("""
        UPDATE dropleaf_results SET stale = true WHERE document_id IN (
            SELECT id FROM dropleaf_documents WHERE status IN ('queued', 'running', 'failed'))""")
    _create_tables()
    _create_indexes()
    SECOND.define_views(VIEWS)
    op.execute(BACKLOG.format(size="length" if op.get_bind().dialect.name == "sqlite" else "octet_length"))


def downgrade() -> None:
    for name in (*VIEWS, "dropleaf_backlog"):
        op.execute(f"DROP VIEW {name}")
    for name in ("documents_collection", "documents_queued", "jobs_state"):
        op.drop_index(f"dropleaf_{name}_idx")
    op.create_index("dropleaf_jobs_state_idx", "dropleaf_jobs", ["state", "queue", "due", "id"])
    op.drop_table("dropleaf_inbox")
    op.drop_table("dropleaf_collections")
    for table, columns in _columns().items():
        for column in columns:
            op.drop_column(table, column.name)
    SECOND.define_views(FIRST.VIEWS | SECOND.VIEWS)


def _create_tables() -> None:
    op.create_table(
        "dropleaf_collections",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("model_id", sa.Integer(), sa.ForeignKey("dropleaf_models.id"), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
    )
    op.create_table(
        "dropleaf_inbox",
        *(sa.Column(name, sa.Text()) for name in ("collection", "key", "text", "metadata")),
        sa.Column("priority", sa.Integer(), server_default="0"),
        sa.Column("id", FIRST.ID, sa.Identity(), primary_key=True),
        sqlite_autoincrement=True,
    )


def _create_indexes() -> None:
    urgent_first, queued = sa.text("priority DESC"), sa.text("status = 'queued'")
    op.create_index("dropleaf_documents_collection_idx", "dropleaf_documents", ["collection", "key"])
    op.create_index(
        "dropleaf_documents_queued_idx",
        "dropleaf_documents",
        ["status", "model_id", urgent_first, "changed_at", "id"],
        sqlite_where=queued,
        postgresql_where=queued,
    )
    op.drop_index("dropleaf_jobs_state_idx")
    op.create_index("dropleaf_jobs_state_idx", "dropleaf_jobs", ["state", "queue", urgent_first, "due", "id"])
    op.create_index("dropleaf_inbox_priority_idx", "dropleaf_inbox", [urgent_first, "id"])
