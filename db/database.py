"""Connections, transactions, migrations at start-up, and the one-tick-at-a-time lock."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from typing import Any, NamedTuple, TypeVarTuple

import sqlalchemy as sa
import tenacity

from db.schema import REVISION
from wire.errors import BadInput, Problem
from wire.paths import user_path

Columns = TypeVarTuple("Columns")

_TICK_LOCK, _MIGRATION_LOCK = 0x5354414B45, 0x5354414B46
_TIMEOUT = 10
"""Seconds to wait for a connection, or for another writer."""
_PAGE = 2000


class DatabaseTrouble(Problem):
    code = "database"


class Busy(Problem):
    code = "busy"


class NoDatabase(BadInput):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is no Stakebook database at {name}. Check DATABASE_URL. "
            "The first `trader tick` or `trader data sync` makes one."
        )


class _AdvisoryLock(NamedTuple):
    holder: sa.Connection
    """Its open transaction holds the lock, and does nothing else."""
    timeouts: str
    """SQL that bounds how long a transaction may wait, or be left open."""


class _Held(threading.local):
    locked: sa.Connection | None = None
    advisory: _AdvisoryLock | None = None
    open: sa.Connection | None = None


class Database:
    """Opening it brings the schema up to date. Transactions nest: the outermost one commits."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        """Without `create`, raises `NoDatabase` where there is none yet, and leaves no trace."""
        self.engine = _engine(url, create)
        self._sqlite = self.engine.dialect.name == "sqlite"
        self._held = _Held()
        self._migrate(create)

    @property
    def name(self) -> str:
        """For the operator, with no password or host."""
        return f"{self.engine.url.database}" if self._sqlite else f"PostgreSQL's {self.engine.url.database}"

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Under the lock, it commits only if the session that holds the lock still answers."""
        outermost = self._held.open is None
        with self._transaction("BEGIN IMMEDIATE" if self._sqlite else "BEGIN") as connection:
            yield connection
            if outermost and self._held.advisory:
                self._held.advisory.holder.exec_driver_sql("SELECT 1")

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Every read in it sees the database at one moment."""
        begin = "BEGIN" if self._sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin) as connection:
            yield connection

    def stream(self, query: sa.Select[*Columns], key: sa.Column[int]) -> Iterator[Any]:
        """Rows in order of `key`, one of their columns, a page at a time, holding nothing in between."""
        query = query.order_by(key).limit(_PAGE)
        rest = query
        while True:
            with self.reading() as connection:
                rows = connection.execute(rest).all()
            yield from rows
            if len(rows) < _PAGE:
                return
            rest = query.where(key > rows[-1]._mapping[key])

    @contextmanager
    def lock(self, seconds: float = 3600, *, wait: float = 0) -> Iterator[None]:
        """Be the only process that ticks, or raise `Busy` after waiting that many seconds for it.

        The lock dies with its process, or on PostgreSQL after `seconds` without a write.
        All work inside it goes through one connection.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Busy),
            wait=tenacity.wait_fixed(0.2),
            stop=tenacity.stop_after_delay(wait),
            reraise=True,
        )
        with _explained(), self.engine.connect() as connection, ExitStack() as held:
            if self._sqlite:
                retrying(lambda: held.enter_context(_file_lock(self.engine.url)))
            else:
                self._held.advisory = retrying(
                    lambda: held.enter_context(_advisory_lock(self.engine, seconds))
                )
            self._held.locked = connection
            try:
                yield
            finally:
                self._held.locked = None
                self._held.advisory = None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        held = self._held
        if held.open is not None:
            yield held.open
            return
        if held.locked is not None and held.locked.invalidated:
            raise DatabaseTrouble("The database connection was lost, and the lock with it")
        with (
            _explained(),
            nullcontext(held.locked) if held.locked else self.engine.connect() as connection,
            connection.begin(),
        ):
            connection.exec_driver_sql(f"{begin}; {held.advisory.timeouts}" if held.advisory else begin)
            held.open = connection
            try:
                yield connection
            finally:
                held.open = None

    def _migrate(self, create: bool) -> None:
        with self.reading() as connection:
            found = _revision(connection)
        if found == REVISION:
            return
        if found is None and not create:
            self.close()
            raise NoDatabase(self.name)
        from alembic import command, config

        with self.writing() as connection:
            if not self._sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "db:migrations")
            command.upgrade(settings, "head")


def _revision(connection: sa.Connection) -> str | None:
    if not connection.dialect.has_table(connection, "alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if found is not None and not (found.isdigit() and len(found) == len(REVISION) and found <= REVISION):
        raise BadInput(
            f"The database has schema {found}, from a newer release; this one knows up to {REVISION}. "
            "Upgrade Stakebook. Nothing was changed."
        )
    return found


def _engine(text: str, create: bool) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        # The driver is in autocommit so that `_transaction` can choose how each one begins.
        options = {"connect_timeout": _TIMEOUT, "client_encoding": "utf8", "autocommit": True}
        # Behind a pooler each transaction may get another session, which lacks our prepared statements.
        options["prepare_threshold"] = None
        # Supabase adds this to its pooled address, for another driver's sake.
        url = url.set(drivername="postgresql+psycopg").difference_update_query(["pgbouncer"])
        return sa.create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise BadInput(
            "DATABASE_URL must be sqlite:///path/to/file.db or postgresql://user:password@host/name"
        )
    path = user_path(str(url.database)).resolve()
    try:
        if not (create or path.is_file()):
            raise NoDatabase(str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"DATABASE_URL: cannot use the folder {path.parent}: {error.strerror}") from None
    engine = sa.create_engine(
        url.set(database=str(path)),
        connect_args={"timeout": _TIMEOUT, "isolation_level": None},
        hide_parameters=True,
    )
    if create:  # A reader must not write to a file that may not be ours. WAL mode outlasts a connection.
        sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


# Two processes that switch a new file to WAL at once do not wait for each other.
@tenacity.retry(
    retry=tenacity.retry_if_exception_message(match="database is locked"),
    wait=tenacity.wait_random(0.01, 0.1),
    stop=tenacity.stop_after_delay(_TIMEOUT),
    reraise=True,
)
def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


@contextmanager
def _file_lock(url: sa.URL) -> Iterator[None]:
    """An exclusive transaction on an empty file beside the database: a lock that works on any system."""
    with closing(sqlite3.connect(f"{url.database}.lock", timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Busy("Another tick holds the lock") from None
        yield


@contextmanager
def _advisory_lock(engine: sa.Engine, seconds: float) -> Iterator[_AdvisoryLock]:
    """The lock and the timeouts last for a transaction, since a pooler lends a session for no longer."""
    timeouts = (
        f"SET LOCAL idle_in_transaction_session_timeout = '{seconds:.0f}s'; "
        f"SET LOCAL lock_timeout = '{_TIMEOUT}s'"
    )
    with engine.connect() as holder:
        holder.exec_driver_sql(f"BEGIN; {timeouts}")
        if not holder.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(_TICK_LOCK))):
            raise Busy("Another tick holds the lock")
        yield _AdvisoryLock(holder, timeouts)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        raise DatabaseTrouble(f"The database failed: {cause}") from error
