"""The word lists and the table of Chinese characters that go with the heads."""

import bz2
from importlib import import_module
from pathlib import Path

import numpy as np
import wordfreq

from coverfinder.books.titles import fold
from coverfinder.recognition.naming.proposals.script_words import ZIPF_STEPS, key_of
from coverfinder.recognition.reading.scripts.look_alikes import twins
from training.scripts import texts

_WORDS = {"ru": 120_000}
_WORDS_ELSEWHERE = 30_000
_NAME_LOCALES = ("ru_RU", "uk_UA", "bg_BG", "el_GR", "he_IL", "ar_AA", "ar_SA", "fa_IR")
_LEAST_TELLING_LETTERS = 4
_LEAST_TELLING_SHARE = 1e-6
_TELLING_RATIO = 30


def simplified_pairs(packages: Path) -> str:
    """A traditional character and its simplified form, again and again, from the Unicode Han Database."""
    pairs = {}
    for row in bz2.decompress(next(packages.rglob("Unihan_Variants.txt.bz2")).read_bytes()).decode().splitlines():
        if row.startswith("U+") and "\tkSimplifiedVariant\t" in row:
            old, *new = (chr(int(code[2:], 16)) for code in row.split() if code.startswith("U+"))
            new = [letter for letter in new if letter != old]
            if new and all("\u4e00" <= letter <= "\u9fff" for letter in (old, new[0])):
                pairs[old] = new[0]
    return (
        "".join(old + pairs.get(new, new) + "\n" * (i % 40 == 39) for i, (old, new) in enumerate(pairs.items())) + "\n"
    )


def look_alikes() -> str:
    latin = [wordfreq.get_frequency_dict(language, "small") for language in set(texts.LANGUAGES["latin"])]
    found = set()
    for script in ("cyrillic", "greek"):
        for language in set(texts.LANGUAGES[script]):
            for word, share in texts.words_of(script, language).items():
                twin = (capitals := texts.in_case(word, "upper")).translate(twins(script, "latin")).lower()
                if not twin.isascii() or len(twin) < _LEAST_TELLING_LETTERS:
                    continue
                if share > max(_LEAST_TELLING_SHARE, *(_TELLING_RATIO * shares.get(twin, 0) for shares in latin)):
                    found.add(capitals)
    return "\n".join(sorted(found)) + "\n"


def word_list() -> dict[str, np.ndarray]:
    zipfs: dict[int, float] = {}
    for script in ("cyrillic", "greek", "hangul", "arabic", "hebrew"):
        for language in sorted(set(texts.LANGUAGES[script])):
            for word, share in texts.words_of(script, language, _WORDS.get(language, _WORDS_ELSEWHERE)).items():
                key = key_of(word)
                zipfs[key] = max(zipfs.get(key, 0), wordfreq.freq_to_zipf(share))
    keys = sorted(zipfs)
    people = [import_module(f"faker.providers.person.{locale}").Provider for locale in _NAME_LOCALES]
    given = {key_of(name) for provider in people for name in provider.first_names if " " not in fold(name)}
    return {
        "keys": np.array(keys, np.uint32),
        "zipfs": np.array([round(zipfs[key] * ZIPF_STEPS) for key in keys], np.uint8),
        "given_names": np.array(sorted(given), np.uint32),
    }
