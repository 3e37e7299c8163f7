"""A made-up book: the phrases on its spine, from head to foot, each word with its role."""

import random
import string
from dataclasses import dataclass

from coverfinder.recognition.naming.proposals import word_classes as classes
from coverfinder.recognition.naming.proposals.tokens import Role
from training.proposals import patterns
from training.proposals.phrases import Phrases

_LANGUAGES = {
    "en": 50,
    "es": 13,
    "de": 9,
    "fr": 6,
    "it": 3,
    "pt": 4,
    "nl": 2,
    "sv": 1,
    "pl": 1,
    "tr": 1,
    "zh": 5,
    "ja": 5,
}
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "One", "Two", "Three", "Six")

Words = list[tuple[str, Role]]


@dataclass(frozen=True)
class MadeBook:
    language: str
    is_study: bool  # a textbook, whose authors are small and often only surnames
    phrases: list[tuple[Role, Words]]


def make_book(phrases: Phrases, rng: random.Random) -> MadeBook:
    language = rng.choices(list(_LANGUAGES), list(_LANGUAGES.values()))[0]
    is_study = rng.random() < 0.35
    writer = (_UnspacedWriter if language in ("zh", "ja") else _Writer)(phrases, rng, language, is_study)
    found = [(role, words) for role in _order(rng, language, is_study) if (words := writer.phrase(role))]
    return MadeBook(language, is_study, found)


def _order(rng: random.Random, language: str, is_study: bool) -> list[Role]:
    def maybe(role: Role, chance: float) -> list[Role]:
        return [role] * (rng.random() < chance)

    unspaced = language in ("zh", "ja")
    title = maybe(Role.TITLE, 0.92)
    title += maybe(Role.SUBTITLE, 0.14 * len(title)) + maybe(Role.EDITION, 0.25 * is_study)
    author = maybe(Role.AUTHOR, 0.78) + maybe(Role.OTHER, 0.15 if unspaced else 0.015)
    order = title + author if rng.random() < (0.93 if unspaced else 0.5) else author + title
    for role, chance in ((Role.SERIES, 0.08), (Role.VOLUME, 0.08), (Role.BLURB, 0.06), (Role.EDITION, 0.1 * is_study)):
        if rng.random() < chance:
            after_title = order.index(Role.TITLE) + 1 if Role.TITLE in order else 0
            order.insert(rng.choice([0, len(order), len(order)] + [after_title] * 2 * (role == Role.VOLUME)), role)
    if unspaced and Role.SERIES not in order and rng.random() < 0.12:
        order.insert(0, Role.SERIES)
    if rng.random() < 0.38:
        order.insert(len(order) if rng.random() < 0.88 else 0, Role.IMPRINT)
    return order + maybe(Role.LABEL, 0.25 if unspaced else 0.1)


class _Writer:
    def __init__(self, phrases: Phrases, rng: random.Random, language: str, is_study: bool) -> None:
        self._phrases, self._rng, self._language, self._is_study = phrases, rng, language, is_study
        self._real = rng.choice(phrases.library)

    def phrase(self, role: Role) -> Words:
        if role == Role.AUTHOR:
            return self._authors()
        return [(word, role) for word in self._cased(self._text(role), role).split()]

    def _filled(self, english: list[str], other: list[str]) -> str:
        return self._phrases.filled(english if self._language == "en" else other, self._language)

    def _text(self, role: Role) -> str:
        rng, real = self._rng, self._language == "es"
        match role:
            case Role.TITLE if real:
                return self._real.title
            case Role.TITLE:
                return self._filled(
                    patterns.STUDY_TITLES if self._is_study else patterns.STORY_TITLES, patterns.OTHER_TITLES
                )
            case Role.SUBTITLE:
                return (real and self._real.subtitle) or self._filled(patterns.ENGLISH_SUBTITLES, patterns.OTHER_TITLES)
            case Role.SERIES:
                return (real and self._real.series.partition("(")[0]) or self._filled(
                    patterns.SERIES, patterns.OTHER_SERIES
                )
            case Role.VOLUME:
                numeral = rng.choice([str(rng.randint(1, 9))] * 2 + [str(rng.randint(1, 60)), rng.choice(_NUMERALS)])
                return rng.choice(patterns.VOLUMES if self._language == "en" else patterns.OTHER_VOLUMES).format(
                    n=numeral
                )
            case Role.EDITION:
                return self._filled(patterns.EDITIONS, patterns.OTHER_EDITIONS)
            case Role.IMPRINT if rng.random() < (0.03 if self._language == "en" else 0.25):
                return str(rng.randint(100, 10 ** rng.randint(3, 5)))  # its number in the publisher's list
            case Role.IMPRINT:
                return self._filled(patterns.IMPRINTS, patterns.OTHER_IMPRINTS)
            case Role.BLURB:
                return self._filled(patterns.BLURBS, patterns.OTHER_BLURBS)
            case Role.LABEL:
                return self._label()
        return self._filled(patterns.HELPERS, patterns.HELPERS)

    def _label(self) -> str:
        rng = self._rng
        a, b, c = rng.choices(string.ascii_uppercase, k=3)
        year, mark = rng.randint(1950, 2025), self._phrases.person("en").split()[-1][:3]
        decimals = rng.choice(["", f".{rng.randint(1, 99)}"])
        congress = f"{a}{b}{rng.choice(['', ' '])}{rng.randint(1, 9999)}{decimals} .{c}{rng.randint(10, 999)}"
        dewey = f"{rng.randint(1, 999):03}{decimals} {rng.choice([mark, mark.upper()])}"
        fiction = f"{rng.choice(['F', 'FIC', 'YA', 'J', 'B'])} {mark.upper()}"
        chinese = f"{a}{rng.choice(['', b])}{rng.randint(1, 999)}{decimals or '-62'}/ {rng.randint(1, 40)} {year}"
        if self._language in ("zh", "ja"):
            return rng.choice([chinese, chinese[:-5], f"{rng.randint(10, 999)} {chr(rng.randint(0x30A2, 0x30F3))}"])
        return rng.choice([f"{congress} {year}", f"{congress} {b}{year % 99} {year}", dewey, fiction, self._real.label])

    def _cased(self, text: str, role: Role) -> str:
        if role == Role.LABEL or not text:
            return text
        words = text.split()
        if self._rng.random() < (0.9 if self._language == "en" else 0.12):
            words = [word if word in classes.SMALL_WORDS else word[0].upper() + word[1:] for word in words]
        text = " ".join(words)
        return text[:1].upper() + text[1:]

    def _authors(self) -> Words:
        rng = self._rng
        count = rng.choices([1, 2, 3, 4], [55, 28, 12, 5] if self._is_study else [94, 5, 1, 0])[0]
        bare = rng.random() < (0.55 if self._is_study else 0.2)
        conjunction = rng.choice([*patterns.SMALL_WORDS[self._language]["conj"].split(), "&"])
        joint = rng.choice(["", "", "", ",", ",", "•", "/", "-", conjunction, conjunction])
        words: Words = []
        if rng.random() < 0.04:
            words += [(word, Role.OTHER) for word in rng.choice(["by", "Edited by", "Dr", "Dr.", "Prof."]).split()]
        for i in range(count):
            if i and (joint == "," or (joint == conjunction and i < count - 1)):
                words[-1] = (words[-1][0] + ",", words[-1][1])
            elif i and joint:
                words.append((joint, Role.OTHER))
            name = self._phrases.person(self._language).split()[-bare:]
            words += [(word, Role.MORE_AUTHOR if j else Role.AUTHOR) for j, word in enumerate(name)]
        if rng.random() < 0.04:
            words.append((rng.choice(["(ed.)", "(Eds.)", "Editor", "Editors", "(Hrsg.)", "PhD", "M.D."]), Role.OTHER))
        return words


class _UnspacedWriter(_Writer):
    def _text(self, role: Role) -> str:
        rng = self._rng
        match role:
            case Role.SUBTITLE if rng.random() < 0.4:  # the title again, in English
                return self._phrases.filled(patterns.STUDY_TITLES, "en")
            case Role.IMPRINT if rng.random() < 0.25:
                return self._phrases.filled(["{acronym}", "{imprint}"], "en")
            case Role.TITLE if rng.random() < 0.08:
                tool = self._phrases.filled(["{tool}"], "en") + rng.choice(["", " "])
                return tool + self._filled([], patterns.UNSPACED_TITLES)
            case Role.TITLE | Role.SUBTITLE | Role.BLURB:
                parts = 1 + (rng.random() < 0.25)
                return " ".join(self._filled([], patterns.UNSPACED_TITLES) for _ in range(parts))
            case Role.SERIES if rng.random() < 0.6:
                return self._filled([], ["{word}{word}"])
            case Role.SERIES | Role.IMPRINT:
                return self._filled([], patterns.UNSPACED_IMPRINTS)
            case Role.VOLUME:
                return rng.choice(["上", "下", "上巻", "下册", "第二卷", "第3巻", "II", *"1234"])
            case Role.EDITION:
                return f"第{rng.randint(2, 9)}版"
            case Role.LABEL:
                return self._label()
        return self._phrases.person(self._language) + rng.choice(classes.UNSPACED_HELPERS)

    def _authors(self) -> Words:
        rng = self._rng
        words: Words = []
        for i in range(rng.choices([1, 2, 3], [80, 15, 5])[0]):
            name = self._phrases.person(self._language)
            if rng.random() < 0.2:  # a pen name, or a foreign one
                foreign = "".join(chr(rng.randint(0x30A2, 0x30F3)) for _ in range(rng.randint(3, 6)))
                name = foreign if self._language == "ja" else self._phrases.filled(["{word}{word}"], "zh")[:4]
            words += [("／", Role.OTHER)] * (i > 0 and rng.random() < 0.5) + [(name, Role.AUTHOR)]
        credit = rng.choice([*classes.UNSPACED_CREDITS, "著", "著", *[""] * 6])
        if credit and rng.random() < 0.3:
            return [*words, (credit, Role.OTHER)]
        return [*words[:-1], (words[-1][0] + credit, Role.AUTHOR)]
