"""Whole-photo descriptors, whose dot product ranks a map's photos by their likeness to a new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from coverfinder.retrieval.features import Features
from coverfinder.retrieval.vocabulary import TreeOptions, VocabularyTree
from coverfinder.scenes.dense_sift import DenseFeatures, dense_sift
from coverfinder.scenes.encoders import Encoder, cluster, nearest_words, sample_features, unit
from coverfinder.scenes.learned import LearnedEncoder

_VLAD_BIN_SIZES_PX = (3, 4, 5, 6)
_VLAD_WORDS = 128
_TREE_WORDS = 16_384  # at most, roughly
_TREE_SAMPLES = 500_000


@dataclass(frozen=True, eq=False)
class Appearance:
    """What the descriptors are made from."""

    pixels: np.ndarray  # from `working_pixels`
    features: Features


class DenseVlad(Encoder):
    """Dense RootSIFT's residuals from their words, summed and normalised word by word (Torii et al., 2015)."""

    learns = True

    def fit(self, pictures: Sequence[np.ndarray], labels: object = None) -> Self:
        sample = sample_features(pictures, 300 * _VLAD_WORDS, 0, self._features)
        self.words_ = cluster(sample.descriptors, _VLAD_WORDS, 0)
        return self

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        descriptors = self._features(pixels).descriptors
        words, count = nearest_words(descriptors, self.words_), len(descriptors)
        members = sparse.coo_array((np.ones(count, np.float32), (words, np.arange(count))), (len(self.words_), count))
        return unit(unit(members @ (descriptors - self.words_[words])).ravel())

    @staticmethod
    def _features(pixels: np.ndarray) -> DenseFeatures:
        return dense_sift(pixels, _VLAD_BIN_SIZES_PX)


class PictureDescriptor:
    """A scene encoder as a descriptor."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def fit(self, photos: Sequence[Appearance]) -> None:
        self.encoder.fit([photo.pixels for photo in photos])

    def describe(self, photo: Appearance) -> np.ndarray:
        return self.encoder.encode(photo.pixels)

    def arrays(self) -> dict[str, np.ndarray]:
        return self.encoder.arrays()

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.encoder.restore(arrays)


class TreeDescriptor:
    """The local features' words in a vocabulary tree trained on the map, weighted by their rarity there."""

    def fit(self, photos: Sequence[Appearance]) -> None:
        total = sum(len(photo.features) for photo in photos)
        sample = np.concatenate([photo.features.descriptors[:: 1 + total // _TREE_SAMPLES] for photo in photos])
        options = TreeOptions(features_a_word=max(8, total // _TREE_WORDS))
        self.tree = VocabularyTree.train(sample, options, total=total)
        photos_with_word = sum(self._counts(photo) > 0 for photo in photos)
        self.rarity = np.log((len(photos) + 1) / np.maximum(photos_with_word, 1)).astype(np.float32)

    def describe(self, photo: Appearance) -> np.ndarray:
        return unit(np.sqrt(self._counts(photo), dtype=np.float32) * self.rarity)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"centres": self.tree.centres, "children": self.tree.children, "rarity": self.rarity}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        centres, children = arrays["centres"].astype(np.uint8), arrays["children"].astype(np.int32)
        self.tree, self.rarity = VocabularyTree(centres, children).checked(), arrays["rarity"]

    def _counts(self, photo: Appearance) -> np.ndarray:
        return np.bincount(self.tree.quantise(photo.features.descriptors)[:, 0], minlength=self.tree.num_words)


Descriptor = PictureDescriptor | TreeDescriptor


def new_descriptor(name: str, network: str) -> Descriptor:
    if name == "tree":
        return TreeDescriptor()
    return PictureDescriptor({"densevlad": DenseVlad(), "learned": LearnedEncoder(network)}[name])
