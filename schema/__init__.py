"""The tables, the views over them, and how to reach them on SQLite and PostgreSQL."""
