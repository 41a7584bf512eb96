"""Store each length's risk, and which model versions came before which."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

FIRST = import_module("dropleaf.migrations.versions.0001_initial")

VIEWS = {
    "summaries": """
        SELECT d.name, d.model, r.words, r.source_words, r.log_prob, r.text, r.model_version, r.notes, r.risk
        FROM dropleaf_documents d JOIN dropleaf_results r ON r.document_id = d.id""",
    "compressions": """
        SELECT d.name, d.model, l.words,
            (SELECT r.source_words FROM dropleaf_results r WHERE r.document_id = d.id) AS source_words,
            l.log_prob,
            ({text}) AS text,
            l.risk
        FROM dropleaf_documents d JOIN dropleaf_lengths l ON l.document_id = d.id""",
}


def upgrade() -> None:
    op.add_column("dropleaf_models", sa.Column("scoring", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("dropleaf_results", sa.Column("risk", sa.Double()))
    op.add_column("dropleaf_lengths", sa.Column("risk", sa.Double()))
    define_views(VIEWS)


def downgrade() -> None:
    for name in VIEWS:
        op.execute(f"DROP VIEW {name}")
    for table, column in (("models", "scoring"), ("results", "risk"), ("lengths", "risk")):
        op.drop_column(f"dropleaf_{table}", column)
    define_views({name: FIRST.VIEWS[name] for name in VIEWS})


def define_views(views: dict[str, str]) -> None:
    """PostgreSQL's are replaced in place, which keeps their grants and the views that users built on them."""
    for name, query in views.items():
        if op.get_bind().dialect.name == "sqlite":
            op.execute(f"DROP VIEW IF EXISTS {name}")
            op.execute(f"CREATE VIEW {name} AS {query.format(text=FIRST.SQLITE_TEXT)}")
        else:
            op.execute(f"CREATE OR REPLACE VIEW {name} AS {query.format(text=FIRST.POSTGRESQL_TEXT)}")
