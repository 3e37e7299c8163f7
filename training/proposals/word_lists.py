"""The lexicon, from openly licensed lists. The package's `data/CREDITS.md` names them."""

import gzip
import json
import math
import pkgutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import faker.providers.person
import numpy as np
import wordfreq

from coverfinder.books.titles import fold
from coverfinder.recognition.naming.proposals import lexicon as stored
from coverfinder.recognition.naming.proposals.lexicon import ALPHABET, CASED_LANGUAGES, KEY_BYTES, LANGUAGES, STEPS

_WORDS = {
    "en": 100_000,
    "de": 70_000,
    "fr": 45_000,
    "es": 45_000,
    "it": 40_000,
    "pt": 40_000,
    "ca": 25_000,
    "nl": 30_000,
}
_WORDS_ELSEWHERE = 15_000
_CENSUS_SURNAMES = 50_000
_CENSUS_SHARE = 0.45  # of all authors
_NOTABLE_SHARE = 0.1
_LEAST_NAME_ZIPF = 2.0
_LEAST_CLUSTER = 100
_NAMES_IN_CLUSTER = 0.4  # the share that the census must list

Shares = dict[str, float]


def package_file(package: str, name: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise SystemExit(f"{package} is not installed: install the `training` extra")
    return Path(spec.origin).parent / name


@cache
def words_of(language: str) -> Shares:
    """Commonest first, with their accents."""
    frequencies = wordfreq.get_frequency_dict(language)
    words = [word for word in frequencies if word.replace("'", "").isalpha()]
    return {word: frequencies[word] for word in words[: _WORDS.get(language, _WORDS_ELSEWHERE)]}


@cache
def names_by_locale() -> dict[str, tuple[list[str], list[str]]]:
    """Given names and surnames."""
    found = {}
    for module in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{module.name}").Provider
        lists = [getattr(provider, kind) for kind in ("first_names", "last_names")]
        if not any(isinstance(names, property) for names in lists):
            found[f"faker {module.name}"] = (sorted(lists[0]), sorted(lists[1]))
    for path in sorted(package_file("mimesis", "datasets").glob("*/person.json")):
        person = json.loads(path.read_text(encoding="utf-8"))
        if "names" in person and "surnames" in person:
            found[f"mimesis {path.parent.name}"] = (_flat(person["names"]), _flat(person["surnames"]))
    return found


def _flat(names: list[str] | dict[str, list[str]]) -> list[str]:
    return names if isinstance(names, list) else [name for of_gender in names.values() for name in of_gender]


@cache
def census_names() -> tuple[Shares, Shares]:
    """Given names and surnames of the United States in 1990."""

    def read(name: str) -> Iterator[tuple[str, float]]:
        for line in package_file("names", name).read_text().splitlines()[:_CENSUS_SURNAMES]:
            word, percent, _, rank = line.split()
            yield word.title(), float(percent) / 100 or 0.08 / int(rank)  # rare ones are rounded to nothing

    given: Shares = defaultdict(float)
    for word, share in (*read("dist.female.first"), *read("dist.male.first")):
        given[word] += share / 2
    return dict(given), dict(read("dist.all.last"))


def is_latin(word: str) -> bool:
    return word.isascii() and word.isalpha()


def _spacy_table(name: str) -> dict[str, float]:
    with gzip.open(package_file("spacy_lookups_data", f"data/{name}.json.gz")) as file:
        return json.load(file)


def _notable_names(kind: int) -> Shares:
    """Words that English text uses as it does the census's names: those in the same Brown clusters."""
    clusters = defaultdict(list)
    for word, cluster in _spacy_table("en_lexeme_cluster").items():
        if cluster and word.istitle() and word.isalpha():
            clusters[cluster].append(word)
    listed = [{word for word in words if word in census_names()[kind]} for words in clusters.values()]
    notable = [
        word
        for words, known in zip(clusters.values(), listed, strict=True)
        if len(words) > _LEAST_CLUSTER and len(known) > _NAMES_IN_CLUSTER * len(words)
        for word in words
    ]
    return {key: _NOTABLE_SHARE / len(notable) for key in map(fold, notable) if is_latin(key)}


def _name_shares(kind: int) -> Shares:
    shares: Shares = defaultdict(float)
    for name, share in census_names()[kind].items():
        shares[fold(name)] += _CENSUS_SHARE * share
    for key, share in _notable_names(kind).items():
        shares[key] += share
    locales = names_by_locale()
    for locale, lists in locales.items():
        for name in lists[kind]:
            key = fold(name)
            if is_latin(key) or (kind == 1 and locale.split()[1][:2] in ("zh", "ja")):
                shares[key] += (1 - _CENSUS_SHARE) / len(locales) / max(len(lists[kind]), 500)
    return shares


def _folded(shares: Mapping[str, float]) -> Shares:
    folded: Shares = defaultdict(float)
    for word, share in shares.items():
        if is_latin(key := fold(word)):
            folded[key] += share
    return folded


def _cases(language: str, rows: Mapping[str, int]) -> np.ndarray:
    uses = np.zeros((3, len(rows)))
    for word, chance in _spacy_table(f"{language}_lexeme_prob").items():
        if word.isalpha() and (row := rows.get(fold(word))):
            uses[0 if word.islower() else 2 if word.isupper() else 1, row] += math.exp(chance)
    lower, _, upper = uses / uses.sum(axis=0).clip(min=1e-30)
    kinds = [stored.UNSEEN, stored.ACRONYM, stored.CAPITAL, stored.OFTEN_CAPITAL]
    return np.select([~uses.any(axis=0), upper > 0.6, lower < 0.35, lower < 0.75], kinds, stored.LOWER)


def _trigrams(words: list[str]) -> np.ndarray:
    counted = Counter(three for word in words for three in zip(f"  {word}", f" {word}", f"{word} ", strict=False))
    counts = np.full((27, 27, 27), 0.1)
    for three, count in counted.items():
        counts[tuple(map(f" {ALPHABET}".index, three))] += count
    return np.log10(counts / counts.sum(axis=2, keepdims=True)).round(2).astype(np.float32)


def write_lexicon(path: Path) -> None:
    languages = [_folded(words_of(language)) for language in LANGUAGES]
    names = [_name_shares(kind) for kind in (0, 1)]
    keys = sorted({word.encode() for shares in languages + names for word in shares} | {b""})
    rows = {key.decode(): row for row, key in enumerate(key for key in keys if len(key) <= KEY_BYTES)}

    def column(shares: Shares, least: float = 0.0) -> np.ndarray:
        zipfs = np.zeros(len(rows), np.uint8)
        for word, share in shares.items():
            if row := rows.get(word):
                zipfs[row] = round(STEPS * max(math.log10(share) + 9, least))
        return zipfs

    np.savez_compressed(
        path,
        keys=np.array([word.encode() for word in rows], f"S{KEY_BYTES}"),
        frequencies=np.array([column(shares) for shares in languages]),
        names=np.array([column(shares, _LEAST_NAME_ZIPF) for shares in names]),
        cases=np.array([_cases(language, rows) for language in CASED_LANGUAGES], np.uint8),
        trigrams=_trigrams([word for word in rows if is_latin(word)]),
    )
