"""A small set of real dumps, padded with generated rivals: `python -m benchmarks.reference.made_dumps DATA OUT WORKS`.

Of the generated works 15% are namesakes by other authors, 8% study guides and summaries, 8% sequels, 3% omnibuses and
3% duplicates. A fifth of those are of a real book, be it in the dumps or in `absent.txt`. The rest are spliced from
real titles and invented words. One in twelve has readers; each has an edition, and an eighth of those are translations.
"""

import gzip
import random
import sys
from contextlib import ExitStack
from pathlib import Path

from coverfinder.base.progress import unreported
from coverfinder.reference import dumps
from tests.support.dumps import author_line, dump_path, edition_line, reader_line, work_line

_FIRST_KEY = 1_000_000
_RECENT = 50_000  # generated works that others may derive from
_WORKS_AN_AUTHOR = 3
_SYLLABLES = [a + b + c for a in (*"bcdfghjklmnprstvwz", "ch", "st", "br") for b in "aeiou" for c in ("", "", *"nrls")]
_GUIDES = (
    *("Summary of {title}", "{title}: A Study Guide", "Study Guide for {author}'s {title}", "{title} by {author}"),
    *("Workbook for {title}", "{title} (Notes and Analysis)", "{author}'s {title}", "Reading {title}"),
)
_SEQUELS = ("{title} 2", "{title} II", "Return to {title}", "{title} Returns", "Beyond {title}", "{title}, Vol. 3")
_OMNIBUSES = ("{title} / {other}", "{title} and Other Stories", "{title} Trilogy", "{title}; {other}")


class Inventor:
    def __init__(self, real_works, real_names, works, seed=0):
        self.random = random.Random(seed)
        self.real, self.recent = real_works, list(real_works[:_RECENT])
        self.names = dict(real_names)
        self.word_lists = [title.split() for title, _ in real_works]
        self.name_parts = [name.split() for name in real_names.values() if " " in name]
        self.words, self.authors = max(works // 2, 1000), max(works // _WORKS_AN_AUTHOR, 1)

    def word(self):
        """Some are common and most are rare, as with real words."""
        number = int(self.words ** (self.random.random() ** 0.5)) * 7919 + 40_000
        word = ""
        while number and len(word) < 9:
            number, syllable = divmod(number, len(_SYLLABLES))
            word += _SYLLABLES[syllable]
        return word.capitalize()

    def name(self):
        pick = self.random.choice
        return f"{pick(self.name_parts)[0]} {pick(self.name_parts)[-1] if self.random.random() < 0.6 else self.word()}"

    def author(self):
        return _FIRST_KEY + int(self.authors * self.random.random() ** 1.5)

    def title(self):
        head, tail = self.random.choices(self.word_lists, k=2)
        words = head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]
        if self.random.random() < 0.4:
            words[int(len(words) * self.random.random())] = self.word()
        return " ".join(words)

    def work(self):
        """A title and its authors' keys."""
        chance, pick = self.random.random(), self.random.choice
        title, authors = pick(self.real if self.random.random() < 0.2 else self.recent)
        if chance < 0.15:
            return title, [self.author()]
        if chance < 0.23:
            guide = pick(_GUIDES).format(title=title, author=self.names.get(authors[0] if authors else 0, "Anon"))
            return guide, [self.author(), *authors[: chance < 0.17]]
        if chance < 0.34:
            return pick(_SEQUELS if chance < 0.31 else _OMNIBUSES).format(title=title, other=self.title()), authors
        if chance < 0.37:
            return title, authors
        work = self.title(), [self.author() for _ in range(1 + (chance > 0.88))]
        self.recent[int(len(self.recent) * self.random.random())] = work
        return work


def make_dumps(real_folder: Path, out: Path, works: int) -> None:
    found = dumps.find_dumps(real_folder)
    real = [(w.title, w.author_keys) for batch in found["works"].read(dumps.parse_work, unreported) for w in batch]
    names = dict(author for batch in found["authors"].read(dumps.parse_author, unreported) for author in batch)
    absent = [(title, []) for title in (real_folder / "absent.txt").read_text(encoding="utf-8").splitlines()]
    inventor = Inventor(real + absent, names, works)
    chance = inventor.random.random
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        files = {}
        for kind, dump in found.items():
            dump_path(out, kind).write_bytes(dump.path.read_bytes())
            files[kind] = stack.enter_context(gzip.open(dump_path(out, kind), "at", 1, encoding="utf-8"))
        files["authors"].writelines(author_line(_FIRST_KEY + i, inventor.name()) for i in range(inventor.authors))
        for key in range(_FIRST_KEY, _FIRST_KEY + works - len(real)):
            title, authors = inventor.work()
            subtitle = {"subtitle": inventor.title()} if chance() < 0.25 else {}
            files["works"].write(work_line(key, title, authors, **subtitle))
            printed = inventor.title() if chance() < 0.125 else title
            isbn = _isbn(key) if chance() < 0.7 else None
            files["editions"].write(edition_line(key, key, printed, isbn, str(1900 + key % 126)))
            if chance() < 1 / 12:
                files["reading-log"].write(reader_line(key) * min(int(inventor.random.paretovariate(1.2)), 100))


def _isbn(key: int) -> str:
    body = f"9798{key:08}"
    codes = body.encode()
    return f"{body}{(24 * ord('0') - sum(codes[::2]) - 3 * sum(codes[1::2])) % 10}"


if __name__ == "__main__":
    make_dumps(Path(sys.argv[1]) / "dumps", Path(sys.argv[2]), int(sys.argv[3]))
