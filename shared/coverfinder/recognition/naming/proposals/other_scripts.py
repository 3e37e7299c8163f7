"""Proposals for books in Cyrillic, Greek, Hangul, Arabic, Hebrew or Vietnamese, which the tagger has never seen.

Lines are gathered into phrases. Those that look like names are the authors, and the boldest of the rest is the title.
"""

import math
import re
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from coverfinder.books.scripts import Script, evidence_of, script_of
from coverfinder.books.spellings import VOLUME, in_usual_form
from coverfinder.books.titles import fold, stated_volume
from coverfinder.recognition.naming.proposals import script_words as words
from coverfinder.recognition.naming.proposals.tokens import Lettering, Placing, Token, Way

_LEAST_SHARE = 0.2  # of a face's letters
_LEGIBLE = 0.8
_CLEAR = 0.95
_WIDE_GAP = 2.2  # letter widths
_SAME_SIZE = 1.3
_MAX_TOKENS, _MAX_AUTHORS = 100, 4
_LEAST_BYTES = 5  # of UTF-8: three letters, or two syllables
_MAX_SLIP_COST = 2.5  # log10 of the reader's odds against a letter
_INITIALS = re.compile(r"(?:[^\W\d]\.)+")
_SURNAME = re.compile("(?:[оеё]ва?|ина?|ск(?:ий|ая)|енко|швили|ук|вич|вна|ић|ησ|οσ|ασ|ου)$")
_VOLUME = re.compile(VOLUME, re.IGNORECASE)


class ScriptWording(NamedTuple):
    title: str | None
    authors: tuple[str, ...]
    sureness: float


@dataclass(frozen=True)
class _Phrase:
    tokens: list[Token]
    size: float  # the height of its lettering; 1 for bare text

    @property
    def texts(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def certainty(self) -> float:
        return sum(token.certainty * len(token.text) for token in self.tokens) / len("".join(self.texts))

    @property
    def boldness(self) -> float:
        return self.size * len("".join(self.texts).encode()) ** 0.4


def other_script(lettering: Lettering) -> Script | None:
    text = "".join(token.text for token in lettering.tokens if token.certainty > _LEGIBLE)
    script = script_of(text) or "vietnamese"
    return script if evidence_of(script, text) > _LEAST_SHARE * len(text) + 2 else None


def wording_in(script: Script, lettering: Lettering) -> ScriptWording:
    phrases = _phrases(lettering)
    volume = stated_volume(" ".join(text for phrase in phrases for text in phrase.texts))
    phrases = [part for phrase in phrases for part in _without_volume(phrase) if not _is_about_printing(part, script)]
    phrases = [part for phrase in phrases for part in _parted(phrase, script, alone=len(phrases) == 1)]
    names = [phrase for phrase in phrases if _name_likeness(phrase, script, phrases) > 0.5]
    if names and len(names) == len(phrases) > 1:  # many a title is a name
        names.remove(min(names, key=lambda name: (_name_likeness(name, script, phrases), -name.boldness)))
    written = [_written_name(name) for name in names if name.certainty > _LEGIBLE]
    authors = tuple(dict.fromkeys(filter(None, written)))[:_MAX_AUTHORS]
    rest = sorted((phrase for phrase in phrases if phrase not in names), key=lambda phrase: -phrase.boldness)
    if not rest or rest[0].certainty < _LEGIBLE:
        return ScriptWording(None, authors, 0.0)
    texts = rest[0].texts
    title = _written_title(texts, script) + (f" ({volume})" if volume else "")
    return ScriptWording(title, authors, _sureness(script, texts, rest, bool(authors and lettering.placings)))


def _phrases(lettering: Lettering) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    before: Placing | None = None
    for line, group in groupby(lettering.tokens[:_MAX_TOKENS], lambda token: token.line):
        placing = lettering.placings[line] if lettering.placings else None
        tokens = [token._replace(text=_mended(token)) for token in group if fold(token.text)]
        for place, token in enumerate(tokens):
            is_near = token.gap < _WIDE_GAP if place else before and placing and _runs_on(before, placing)
            if is_near or (phrases and len(tokens) == place + 1 and fold(token.text) in words.LAST_CUES):
                phrases[-1].tokens.append(token)
            else:
                phrases.append(_Phrase([token], placing.height if placing else 1.0))
        before = placing if tokens else None
    return phrases


def _runs_on(a: Placing, b: Placing) -> bool:
    along, across = abs(a.down - b.down), abs(a.right - b.right)
    if a.way == Way.ACROSS:
        along, across = across, along
    small, large = sorted((a.height, b.height))
    near = along < (a.length + b.length) / 2 + 0.2 * large and across < 1.5 * large
    return a.way == b.way and large < _SAME_SIZE * small and near


def _without_volume(phrase: _Phrase) -> list[_Phrase]:
    text = " ".join(phrase.texts)
    if not (found := _VOLUME.search(text)):
        return [phrase]
    first, last = (text.count(" ", 0, place) for place in found.span())
    return [_Phrase(part, phrase.size) for part in (phrase.tokens[:first], phrase.tokens[last + 1 :]) if part]


def _is_about_printing(phrase: _Phrase, script: Script) -> bool:
    """Or too slight to be about anything."""
    folded = fold(" ".join(phrase.texts))
    each = folded.split()
    if len(folded.encode()) < _LEAST_BYTES or not (script == "vietnamese" or script_of(folded)):
        return True
    if len(each) <= 4 and (each[0] in words.PUBLISHER_WORDS or {each[0], each[-1]} & words.HELPERS):
        return True
    return folded in words.IMPRINTS | words.GENRES or folded.endswith(words.KOREAN_IMPRINT_ENDINGS)


def _parted(phrase: _Phrase, script: Script, alone: bool) -> list[_Phrase]:
    """An author and a title are often set as one line. A name that ends a title is declined, and so is not taken."""
    tokens = phrase.tokens
    for count in (3, 2):
        for name, rest in ((tokens[:count], tokens[count:]), (tokens[-count:], tokens[:-count])):
            likeness = _name_likeness(_Phrase(name, phrase.size), script, [])
            if rest and likeness > (0.6 if alone else 0.85) and _name_likeness(phrase, script, []) < likeness:
                return [_Phrase(name, phrase.size), _Phrase(rest, phrase.size)]
    return [phrase]


def _name_likeness(phrase: _Phrase, script: Script, others: list[_Phrase]) -> float:
    """From 0 to 1."""
    texts = _spaced_initials(phrase.texts)
    folded = list(map(fold, texts))
    if len(texts) > 1 and folded[-1] in words.CREDITS:
        return float(len(texts) <= (5 if others else 2))
    if len(texts) > 1 and folded[0] in words.CREDITS and script != "hangul":
        return float(len(texts) <= 4)
    if script == "hangul":
        whole = "".join(folded)
        is_small = any(other.size > _SAME_SIZE * phrase.size for other in others)
        return 0.8 * (is_small and whole[0] in words.KOREAN_SURNAMES and 2 <= len(whole) <= 3 and words.zipf(whole) < 4)
    if script == "vietnamese":
        return 0.8 * (texts[0].lower() in words.VIETNAMESE_SURNAMES and 2 <= len(texts) <= 4)
    if len(texts) > 3 or not all(text.replace(".", "").replace("-", "").isalpha() for text in texts):
        return 0.0
    if any(text.islower() for text in texts):
        return 0.0
    *given, last = in_usual_form(" ".join(texts)).split()
    surname_like = bool(_SURNAME.search(last.casefold()))
    if not given:
        return 0.55 * (surname_like and words.zipf(last) < 4 and len(others) > 1)
    if all(map(_INITIALS.fullmatch, given)):
        return 0.95
    if words.is_given_name(given[0]) and all(map(_may_be_middle_name, given[1:])):
        return 0.9 if surname_like else 0.7 if words.zipf(last) < 4.3 else 0.0
    looks_named = all(map(str.istitle, texts)) or (surname_like and len(others) > 1)
    return 0.55 * (looks_named and all(words.zipf(text) < 4 for text in texts))


def _may_be_middle_name(text: str) -> bool:
    return bool(_INITIALS.fullmatch(text) or words.is_given_name(text) or text.casefold().endswith(("вич", "вна")))


def _spaced_initials(texts: list[str]) -> list[str]:
    """And without a logo that was read as a letter before a whole name."""
    if len(texts) > 2 and len(texts[0]) == 1 and words.is_given_name(texts[1]):
        texts = texts[1:]
    return re.sub(r"\.(?=\w\w)", ". ", re.sub(r"(?<=\w\.) (?=\w\.)", "", " ".join(texts))).split()


def _mended(token: Token) -> str:
    """An unlisted word becomes a listed one, if the reader thought that nearly as likely."""
    text = token.text
    if not token.doubts or script_of(text) in (None, "hangul") or words.zipf(text):
        return text
    options = [(0.0, text)]
    for place, doubt in enumerate(token.doubts):
        for rivals, end in ((doubt.instead, place + 1), (doubt.before, place)):
            for rival, cost in rivals.items():
                if cost < _MAX_SLIP_COST:
                    respelt = text[:place] + (rival.upper() if text[place].isupper() else rival) + text[end:]
                    options.append((min(map(words.zipf, respelt.split() or [text])) - 1.5 * cost, respelt))
    return max(options)[1]


def _written_title(texts: list[str], script: Script) -> str:
    """As a sentence, unless it was printed in both cases."""
    text = " ".join(texts).strip(" ,.:;-،")
    if 2 * sum(map(str.isupper, text)) > sum(map(str.isalpha, text)):
        text = text.lower() if script == "vietnamese" else " ".join(map(_in_lower_case, text.split()))
    return re.sub(r"(^|[.!?:] )(\w)", lambda found: found[0].upper(), text)


def _in_lower_case(word: str) -> str:
    if word.isascii():
        return word
    return word.title() if words.is_given_name(word) and words.zipf(word) < 4.3 else word.lower()


def _written_name(name: _Phrase) -> str:
    texts = [text for text in _spaced_initials(name.texts) if fold(text) not in words.CREDITS]
    return in_usual_form(re.sub(r"\.(?=\w)", ". ", " ".join(texts)).title().strip(" ,:-،"))


def _sureness(script: Script, texts: list[str], phrases: list[_Phrase], has_author: bool) -> float:
    """Set by hand, and cautious: too few real spines in these scripts are labelled to fit it."""
    title = phrases[0]
    stands_out = len(phrases) == 1 or title.boldness > 1.6 * phrases[1].boldness
    is_spelt = script not in ("hangul", "vietnamese") and all(
        words.zipf(word) for word in fold(" ".join(texts)).split() if word.isalpha()
    )
    signs = ((title.certainty > _CLEAR, 0.5), (stands_out, 0.5), (is_spelt, 0.5), (has_author, 0.7))
    return round(0.85 * math.prod(1.0 if holds else doubt for holds, doubt in signs), 3)
