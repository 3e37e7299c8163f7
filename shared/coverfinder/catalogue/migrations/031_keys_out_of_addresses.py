"""Keys were stored as part of addresses. A source's own goes to the logins, and the others are forgotten."""

from coverfinder.base.address_keys import keep_address, without_keys
from coverfinder.catalogue.database import Catalogue

_COLUMNS = (("editions", "source"), ("pictures", "source"), ("source_items", "key"), ("source_items", "image_url"))


def migrate(catalogue: Catalogue) -> None:
    catalogue.connection.create_function("without_keys", 1, lambda text: text and without_keys(text))
    for source_id, address in catalogue.execute(
        "SELECT id, location FROM sources WHERE location LIKE 'http%'"
    ).fetchall():
        catalogue.execute(
            "UPDATE OR IGNORE sources SET location = ?, run = without_keys(run) WHERE id = ?",
            (keep_address(catalogue.folder, address), source_id),
        )
    for table, column in _COLUMNS:
        catalogue.execute(
            f"""UPDATE OR REPLACE {table} SET {column} = without_keys({column})
                WHERE {column} LIKE '%http%' AND {column} <> without_keys({column})"""
        )
    links = "url || ' ' || coalesce(next, '') || ' ' || keys || branches"
    catalogue.execute(f"DELETE FROM source_pages WHERE {links} <> without_keys({links})")  # they are read again
