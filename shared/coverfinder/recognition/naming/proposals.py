"""A title and authors for a book that the catalogue does not have, from the size and wording of its lettering."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from coverfinder.books.titles import number
from coverfinder.recognition.naming.known_words import (
    CHINESE_CREDITS,
    CONNECTIVES,
    CREDIT_WORDS,
    DETERMINERS,
    SMALL_WORDS,
)
from coverfinder.recognition.naming.wording import Token, has_han, letter_count, phrases

_SPACE_IN_CHINESE = re.compile(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])")
_ENDS_TITLE = ("?", "!", ":", "：")


def propose(tokens: Sequence[Token]) -> tuple[str | None, tuple[str, ...]]:
    runs = [run for phrase in phrases(tokens) for run in _runs(phrase)]
    subtitles = [
        after
        for before, after in pairwise(runs)
        if before[-1].printed.endswith(_ENDS_TITLE) and len(before) > 1 and before[-1].line == after[0].line
    ]
    wordy = [run for run in runs if _role(run) == "word" and _prominence(run) and run not in subtitles]
    names = [run for run in runs if _role(run) == "name"]
    title: list[Token] = []
    if wordy:
        title = _extended(max(wordy, key=_prominence), runs)
    if len(names) > 1 and _prominence(largest := max(names, key=_prominence)) > 2.5 * _prominence(title):
        title = largest  # a book named after a person
    authors = [author for run in names if run[0] not in title for author in _people(run)]
    if not authors and title:
        authors = [_written(run) for run in wordy if run[0] not in title and _could_be_name(run)][:1]
    return _written(title).rstrip(" ,.:;：-") or None, tuple(dict.fromkeys(authors))


def _role(run: Sequence[Token]) -> str:
    return "word" if any(token.role == "word" for token in run) else run[0].role


def _runs(phrase: list[Token]) -> list[list[Token]]:
    """Split where the role changes, but keep a name that is part of a title: "The Life of Samuel Johnson"."""
    runs: list[list[Token]] = []
    for _, group in groupby(phrase, key=lambda token: token.role):
        run = list(group)
        if runs and (runs[-1][-1].key in SMALL_WORDS - CREDIT_WORDS or run[0].key in CONNECTIVES):
            runs[-1] += run
        else:
            runs.append(run)
    split: list[list[Token]] = []
    for run in runs:
        end = next((i + 1 for i, token in enumerate(run) if token.printed.endswith(_ENDS_TITLE)), len(run))
        split += filter(None, (run[:end], run[end:]))
    return split


def _prominence(run: Sequence[Token]) -> float:
    letters = sum(letter_count(token.key) * token.certainty**4 for token in run if token.key not in SMALL_WORDS)
    if letters < 2.5 or (len(run) == 1 and run[0].key.isdigit() and len(run[0].key) > 4):
        return 0.0
    size = sum(token.size * len(token.key) for token in run) / sum(len(token.key) for token in run)
    return size**2 * min(letters, 20) ** 0.7 * (0.6 if _could_be_name(run) else 1.0)


def _could_be_name(run: Sequence[Token]) -> bool:
    if has_han(run[0].key):
        return 2 <= sum(len(token.key) for token in run) <= 3
    return len(run) <= 2 and all(
        token.key.isalpha() and token.key not in SMALL_WORDS and token.unheard for token in run
    )


def _extended(title: list[Token], runs: list[list[Token]]) -> list[Token]:
    """Take in neighbours that grammar ties to the title, though their letters are of another size."""
    first = last = runs.index(title)
    while first > 0 and _tied(runs[first - 1], runs[first]):
        first -= 1
    while last < len(runs) - 1 and _tied(runs[last], runs[last + 1]):
        last += 1
    words = [token for run in runs[first : last + 1] for token in run]
    while len(words) > 1 and words[-1].key in CONNECTIVES | DETERMINERS:
        words.pop()
    return words


def _tied(before: list[Token], after: list[Token]) -> bool:
    if _role(before) != "word" or _role(after) != "word" or before[-1].printed.endswith(_ENDS_TITLE):
        return False
    dangling = before[-1].key in CONNECTIVES or (before[-1].key in DETERMINERS and len(before[-1].key) > 1)
    return dangling or before[-1].printed.endswith(",") or (after[0].key in CONNECTIVES and len(after) > 1)


def _people(run: Sequence[Token]) -> list[str]:
    people: list[list[Token]] = [[]]
    for token in run:
        if token.key == "and" or token.key in CREDIT_WORDS:
            people.append([])
            continue
        if len(people[-1]) > 1 and token.line != people[-1][-1].line and len(people[-1][-1].key) > 1:
            people.append([])
        people[-1].append(token)
        if token.printed.endswith((",", "&")):
            people.append([])
    names = (_written(person).rstrip(" ,&主" + "".join(CHINESE_CREDITS)) for person in people)
    return [name for name in names if len(name) > 1]


def _written(tokens: Sequence[Token]) -> str:
    """As printed, but with words in capitals put into title case."""
    shouting = sum(token.printed.isupper() for token in tokens) * 2 > len(tokens)
    words: list[str] = []
    for token in tokens:
        word = token.printed
        if shouting and word.isupper() and not (number(token.key) and set(token.key) <= set("ivx")):
            small = words and token.key in SMALL_WORDS and "." not in word
            word = word.lower() if small else re.sub(r"(?<![\w'’])\w", lambda first: first[0].upper(), word.lower())
        words.append(word)
    return _SPACE_IN_CHINESE.sub("", " ".join(words))
