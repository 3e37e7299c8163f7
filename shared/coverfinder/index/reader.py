"""One generation, opened for matching."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from coverfinder.index.book_table import BookTable
from coverfinder.index.generation import Generation, Store, Subindex

if TYPE_CHECKING:
    from coverfinder.retrieval.inverted_file import InvertedFile
    from coverfinder.retrieval.vocabulary import VocabularyTree


@dataclass(frozen=True, eq=False)
class OpenSubindex:
    tree: "VocabularyTree"
    files: list["InvertedFile"]


class Index:
    """Raises `DamagedIndexError` if any part that matching needs is missing or malformed."""

    def __init__(self, store: Store, generation: Generation) -> None:
        self.generation = generation
        self.table = BookTable(store, generation.books)
        self.subindexes = {name: _open_subindex(store, subindex) for name, subindex in generation.subindexes.items()}


def _open_subindex(store: Store, subindex: Subindex) -> OpenSubindex:
    # Imported here so that a catalogue of titles alone never waits for numba.
    from coverfinder.index.tree_file import load_tree
    from coverfinder.retrieval.inverted_file import InvertedFile

    tree, files = load_tree(store, subindex.tree), []
    for segment in subindex.segments:
        file = InvertedFile(store.load(segment.postings, "starts"), store.load(segment.postings, "entries"))
        with store.reading():
            if file.starts.shape != (tree.num_words + 1,) or file.entries.shape != (file.starts[-1], 3):
                raise ValueError(f"{segment.postings.name} does not fit its tree")
        files.append(file)
    return OpenSubindex(tree, files)
