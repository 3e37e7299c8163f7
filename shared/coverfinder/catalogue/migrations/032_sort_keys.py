"""Titles sort in natural order, and names as in a catalogue."""

import json

from coverfinder.books.names import name_order
from coverfinder.books.ordering import title_order
from coverfinder.books.titles import fold
from coverfinder.catalogue.database import Catalogue


def migrate(catalogue: Catalogue) -> None:
    catalogue.connection.create_function("title_order", 1, lambda title: title_order(fold(title) or title))
    catalogue.connection.create_function("name_order", 1, lambda authors: name_order(json.loads(authors)[0]))
    for table in ("editions", "former_names"):
        catalogue.execute(
            f"UPDATE {table} SET title_order = title_order(title) WHERE title_order <> title_order(title)"
        )
    catalogue.execute("UPDATE editions SET author_order = name_order(authors) WHERE json_array_length(authors)")
