"""The folded words of each sighting, by which a book is found before it has a name."""

import json

from coverfinder.books.titles import fold
from coverfinder.catalogue.database import Catalogue


def migrate(catalogue: Catalogue) -> None:
    catalogue.execute("ALTER TABLE sightings ADD COLUMN words TEXT NOT NULL DEFAULT ''")
    rows = catalogue.execute("SELECT id, text, title, isbn, authors FROM sightings").fetchall()
    catalogue.executemany(
        "UPDATE sightings SET words = ? WHERE id = ?",
        ((fold(" ".join(filter(None, [*said, *json.loads(authors)]))), row_id) for row_id, *said, authors in rows),
    )
    catalogue.execute("CREATE INDEX sightings_by_words ON sightings (spot_id, words) WHERE words <> ''")
