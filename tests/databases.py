"""Empty databases."""

import sqlite3
import uuid
from contextlib import closing, contextmanager

import sqlalchemy as sa


def sqlite_databases(folder="."):
    """A function that gives the address of another one each time."""
    return lambda: f"sqlite:///{folder}/{uuid.uuid4().hex}.db"


@contextmanager
def postgres_database(server_url):
    url, name = sa.make_url(server_url), f"test_{uuid.uuid4().hex}"
    server = sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


def copy_sqlite_file():
    """The test's database, to fresh.db, as a snapshot of its volume would be."""
    with closing(sqlite3.connect("stakebook.db")) as old, closing(sqlite3.connect("fresh.db")) as copy:
        old.backup(copy)
