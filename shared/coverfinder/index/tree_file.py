"""The stored vocabulary tree: a pickle of plain values, with its large array mapped beside it."""

import pickle
from typing import NoReturn

import numpy as np

from coverfinder.index.generation import FORMAT, Part, Store
from coverfinder.retrieval.vocabulary import VocabularyTree

_PICKLE = "tree.pickle"


class _PlainUnpickler(pickle.Unpickler):
    """Allows numbers, text, bytes and their containers, and no class or function, so a file cannot run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}")


def save_tree(store: Store, tree: VocabularyTree, trained_on: int) -> Part:
    with store.writing("tree", trained_on) as part:
        plain = {"format": FORMAT, "child_counts": tree.children[:, 1].astype("<u2").tobytes()}
        (store.path(part) / _PICKLE).write_bytes(pickle.dumps(plain))
        store.save(part, centres=tree.centres)
    return part


def load_tree(store: Store, part: Part) -> VocabularyTree:
    centres = store.load(part, "centres")
    with store.reading(), (store.path(part) / _PICKLE).open("rb") as file:
        try:
            counts = np.frombuffer(_PlainUnpickler(file).load()["child_counts"], "<u2")
        except (pickle.UnpicklingError, IndexError, OverflowError, MemoryError) as error:
            raise ValueError(f"the tree's file is not a tree: {error}") from error
        return VocabularyTree.from_child_counts(centres, counts).checked()
