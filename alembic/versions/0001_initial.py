"""Create the queue, the results and the views."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

VIEWS = {
    "document_status": """
        SELECT d.name, d.model, d.status, d.reason, d.source_words, r.notes
        FROM dropleaf_documents d LEFT JOIN dropleaf_results r ON r.document_id = d.id""",
    "summaries": """
        SELECT d.name, d.model, r.words, r.source_words, r.log_prob, r.text, r.model_version, r.notes
        FROM dropleaf_documents d JOIN dropleaf_results r ON r.document_id = d.id""",
    # The text is a subquery, so that it is put together only for the rows that a query returns.
    "compressions": """
        SELECT d.name, d.model, l.words,
            (SELECT r.source_words FROM dropleaf_results r WHERE r.document_id = d.id) AS source_words,
            l.log_prob,
            ({text}) AS text
        FROM dropleaf_documents d JOIN dropleaf_lengths l ON l.document_id = d.id""",
}

# A piece is in use at a length if it has switched an even number of times on the way there.
SQLITE_TEXT = """
    SELECT group_concat(text, '') FROM (
        SELECT p.text FROM dropleaf_pieces p
        WHERE p.document_id = l.document_id AND l.words BETWEEN p.shortest AND p.longest
            AND (p.switches IS NULL
                OR (SELECT count(*) FROM json_each(p.switches) WHERE value <= l.words) % 2 = 0)
        ORDER BY p.ordinal)"""
POSTGRESQL_TEXT = """
    SELECT string_agg(p.text, '' ORDER BY p.ordinal) FROM dropleaf_pieces p
    WHERE p.document_id = l.document_id AND l.words BETWEEN p.shortest AND p.longest
        AND (p.switches IS NULL OR mod(width_bucket(l.words, p.switches), 2) = 0)"""

TALLY = "INSERT INTO dropleaf_tallies (model_id, status, documents)"


def upgrade() -> None:
    _create_documents()
    _create_queue()
    _create_results()
    sqlite = op.get_bind().dialect.name == "sqlite"
    if sqlite:
        _tally_on_sqlite()
    else:
        _tally_on_postgresql()
        _tune_postgresql()
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query.format(text=SQLITE_TEXT if sqlite else POSTGRESQL_TEXT)}")


def downgrade() -> None:
    for name in VIEWS:
        op.execute(f"DROP VIEW {name}")
    for name in (
        "pieces",
        "lengths",
        "results",
        "parses",
        "jobs",
        "sources",
        "documents",
        "tallies",
        "models",
    ):
        op.drop_table(f"dropleaf_{name}")
    if op.get_bind().dialect.name != "sqlite":
        op.execute("DROP FUNCTION dropleaf_tally")


def _required(**types: sa.types.TypeEngine) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _document_id(*, primary_key: bool) -> sa.Column[int]:
    key = sa.ForeignKey("dropleaf_documents.id")
    return sa.Column("document_id", ID, key, primary_key=primary_key, nullable=False)


def _create_documents() -> None:
    op.create_table(
        "dropleaf_models",
        sa.Column("id", sa.Integer(), primary_key=True),
        *_required(name=sa.Text(), version=sa.Text(), location=sa.Text(), token=sa.Text()),
        sa.UniqueConstraint("name", "version"),
    )
    op.create_table(
        "dropleaf_documents",
        sa.Column("id", ID, primary_key=True),
        *_required(name=sa.Text(), model=sa.Text()),
        sa.Column("model_id", sa.Integer(), sa.ForeignKey("dropleaf_models.id"), nullable=False),
        *_required(options=sa.Text()),
        sa.Column("fingerprint", sa.LargeBinary()),
        sa.Column("source_words", sa.Integer()),
        *_required(status=sa.Text()),
        sa.Column("reason", sa.Text()),
        *_required(changed_at=sa.Double()),
        sa.UniqueConstraint("name", "model"),
        sa.Index("dropleaf_documents_status_idx", "status", "model_id", "changed_at", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dropleaf_sources", _document_id(primary_key=True), *_required(text=sa.Text(), layout=sa.Text())
    )
    op.create_table(
        "dropleaf_tallies",
        sa.Column("id", ID, primary_key=True),
        *_required(model_id=sa.Integer(), status=sa.Text(), documents=sa.Integer()),
    )


def _create_queue() -> None:
    op.create_table(
        "dropleaf_jobs",
        sa.Column("id", ID, primary_key=True),
        _document_id(primary_key=False),
        *_required(queue=sa.Text(), part=sa.Integer(), words=sa.Integer(), state=sa.Text(), due=sa.Double()),
        sa.Column("failures", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("message_id", sa.Text()),
        sa.Column("worker", sa.Text()),
        sa.UniqueConstraint("document_id", "part"),
        sa.Index("dropleaf_jobs_state_idx", "state", "queue", "due", "id"),
    )
    op.create_table(
        "dropleaf_parses",
        _document_id(primary_key=True),
        sa.Column("part", sa.Integer(), primary_key=True),
        *_required(data=sa.LargeBinary()),
    )


def _create_results() -> None:
    op.create_table(
        "dropleaf_results",
        _document_id(primary_key=True),
        *_required(
            model_version=sa.Text(), source_words=sa.Integer(), words=sa.Integer(), log_prob=sa.Double()
        ),
        sa.Column("notes", sa.Text()),
        *_required(text=sa.Text()),
    )
    op.create_table(
        "dropleaf_lengths",
        *_required(document_id=ID, words=sa.Integer(), log_prob=sa.Double()),
        sa.PrimaryKeyConstraint("document_id", "words"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "dropleaf_pieces",
        *_required(document_id=ID, ordinal=sa.Integer(), shortest=sa.Integer(), longest=sa.Integer()),
        sa.Column("switches", ARRAY(sa.Integer()).with_variant(sa.JSON(), "sqlite")),
        *_required(text=sa.Text()),
        sa.PrimaryKeyConstraint("document_id", "ordinal"),
        sqlite_with_rowid=False,
    )


def _tally_on_sqlite() -> None:
    new, old = "(new.model_id, new.status, 1)", "(old.model_id, old.status, -1)"
    for name, change, rows in (
        ("insert", "INSERT", new),
        ("update", "UPDATE OF model_id, status", f"{new}, {old}"),
        ("delete", "DELETE", old),
    ):
        op.execute(
            f"CREATE TRIGGER dropleaf_tally_{name} AFTER {change} ON dropleaf_documents "
            f"BEGIN {TALLY} VALUES {rows}; END"
        )


def _tally_on_postgresql() -> None:
    new, old = "SELECT model_id, status, 1 AS n FROM added", "SELECT model_id, status, -1 AS n FROM removed"
    sums = f"{TALLY} SELECT model_id, status, sum(n) FROM ({{}}) changes GROUP BY 1, 2 HAVING sum(n) <> 0"
    op.execute(f"""
        CREATE FUNCTION dropleaf_tally() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            CASE TG_OP
                WHEN 'INSERT' THEN {sums.format(new)};
                WHEN 'UPDATE' THEN {sums.format(f"{new} UNION ALL {old}")};
                WHEN 'DELETE' THEN {sums.format(old)};
            END CASE;
            RETURN NULL;
        END $$""")
    for change, tables in (
        ("insert", "NEW TABLE AS added"),
        ("update", "NEW TABLE AS added OLD TABLE AS removed"),
        ("delete", "OLD TABLE AS removed"),
    ):
        op.execute(
            f"CREATE TRIGGER dropleaf_tally_{change} AFTER {change} ON dropleaf_documents "
            f"REFERENCING {tables} FOR EACH STATEMENT EXECUTE FUNCTION dropleaf_tally()"
        )


def _tune_postgresql() -> None:
    # Parses hardly compress, and trying is most of the cost of storing them.
    op.execute("ALTER TABLE dropleaf_parses ALTER data SET STORAGE EXTERNAL")
    # Admission reads the head of the status index, where dead entries gather until a vacuum.
    op.execute("ALTER TABLE dropleaf_documents SET (autovacuum_vacuum_scale_factor = 0.02)")
    # A sample of clustered rows undercounts documents badly, and the planner then gives up the index.
    for name, share in (("lengths", 0.002), ("pieces", 0.005)):
        op.execute(f"ALTER TABLE dropleaf_{name} ALTER document_id SET (n_distinct = -{share})")
