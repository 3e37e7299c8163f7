"""Removing the rows of derived tables that nothing reads any more."""

from coverfinder.catalogue.database import Catalogue
from coverfinder.indexing.updating import revision_held


def prune_catalogue(catalogue: Catalogue) -> None:
    _prune_changes(catalogue)
    with catalogue.transaction():
        catalogue.execute("DELETE FROM cover_hashes WHERE digest NOT IN (SELECT digest FROM pictures)")
    catalogue.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.search_terms USING fts5vocab (main, search_text, row)")
    with catalogue.transaction():
        catalogue.execute("DELETE FROM search_words WHERE word NOT IN (SELECT term FROM temp.search_terms)")


def _prune_changes(catalogue: Catalogue) -> None:
    """The index's own revision stays, with all after it. An index of another history keeps the log whole."""
    with revision_held(catalogue.folder) as revision:
        if revision:
            sequence, _, mark = revision.partition(":")
            oldest = "SELECT sequence FROM changes WHERE sequence = ? AND mark = ?"
            with catalogue.transaction():
                catalogue.execute(f"DELETE FROM changes WHERE sequence < ({oldest})", (sequence, mark))
