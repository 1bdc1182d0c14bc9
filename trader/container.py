"""What is different inside the container image: files outlast it only on a volume."""

import os
from pathlib import Path

from trader.settings import Settings, data_folder
from wire.errors import BadInput

MOUNTS = Path("/proc/self/mounts")


def forgets_files() -> bool:
    """Whether the data folder will be lost with this container."""
    if not os.environ.get("STAKEBOOK_IMAGE"):
        return False
    # os.path.ismount misses a folder that is bound from the same device.
    kinds = {Path(line.split()[1]): line.split()[2] for line in MOUNTS.read_text().splitlines()}
    folder = data_folder()
    return next((kinds[at] for at in (folder, *folder.parents[:-1]) if at in kinds), "tmpfs") == "tmpfs"


def require_lasting_database(settings: Settings) -> None:
    if settings.database_url or not os.environ.get("STAKEBOOK_IMAGE"):
        return
    folder = data_folder()
    if forgets_files():
        raise BadInput(
            f"The default SQLite database would be in {folder}, which is not on a mounted volume, so every "
            f"run would forget the last one's orders and caps. Mount a volume at {folder.parent} "
            f"(docker run -v stakebook:{folder.parent} ...), or set DATABASE_URL to a PostgreSQL database."
        )
    if not os.access(folder if folder.exists() else folder.parent, os.W_OK):
        raise BadInput(
            f"User {os.getuid()} cannot write to the volume at {folder.parent}. Give it to that user with "
            "chown, or on Railway set RAILWAY_RUN_UID=0, or set DATABASE_URL to a PostgreSQL database."
        )
