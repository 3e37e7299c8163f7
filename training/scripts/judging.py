"""python -m training.scripts.judging PACKAGES"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import click
import numpy as np

from coverfinder.books.records import Book
from coverfinder.books.titles import fold
from coverfinder.index.title_index import TitleIndex, write_titles
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser
from coverfinder.recognition.results import SURE_PROPOSAL
from training.scripts import printing, texts
from training.scripts.lines import NEEDED
from training.scripts.shelves import shelf_photo
from training.scripts.typefaces import TypeCase, Typeface, find_typefaces

_LISTED, _ON_A_SHELF, _UNLISTED_ON_A_SHELF = 2000, 12, 4


@click.command()
@click.argument("packages", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--shelves", default=2, show_default=True, help="For each script.")
@click.option("--seed", default=1, show_default=True)
def main(packages: Path, shelves: int, seed: int) -> None:
    """Name drawn shelves in each script, lettered in fonts that the heads were not trained on."""
    typefaces = [typeface for typeface in find_typefaces(packages) if typeface.is_kept_back]
    recogniser = SpineRecogniser(threads=1)
    for script in texts.LETTERS:
        click.echo(f"{script}: {dict(judged(script, typefaces, recogniser, shelves, Random(seed)))}")


def judged(
    script: str, typefaces: Sequence[Typeface], recogniser: SpineRecogniser, shelves: int, random: Random
) -> Counter[str]:
    case = TypeCase(typefaces, NEEDED[script])
    books = [_book(number, script, random) for number in range(_LISTED + shelves * _UNLISTED_ON_A_SHELF)]
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        write_titles(books[:_LISTED], Path(folder))
        titles = TitleIndex([(Path(folder), np.ones(_LISTED, bool))], books.__getitem__)
        for number in range(shelves):
            listed, unlisted = books[number:_LISTED:shelves][:_ON_A_SHELF], books[_LISTED + number :: shelves]
            photo = shelf_photo([_inks(book, script, case, random) for book in listed + unlisted], random)
            found = recogniser.name(recogniser.read(Photo(photo), titles=titles), titles)
            named = {match.book for match in found.matches}
            right = [fold(one.title or "") in {fold(book.title) for book in listed + unlisted} for one in found.unknown]
            sure = [
                is_right for is_right, one in zip(right, found.unknown, strict=True) if one.sureness >= SURE_PROPOSAL
            ]
            proposed = {fold(one.title or "") for one in found.unknown} & {fold(book.title) for book in unlisted}
            tally.update(listed=len(listed), named=len(named & set(listed)), wrong=len(named - set(listed)))
            tally.update(unlisted=len(unlisted), proposed=len(proposed), sure=len(sure), sure_and_right=sum(sure))
    return tally


def _book(number: int, script: str, random: Random) -> Book:
    def some_words(count: int, style: str) -> str:
        return texts.in_case(" ".join(texts.word(script, language, random) for _ in range(count)), style)

    language = random.choice(texts.LANGUAGES[script])
    title = some_words(random.randint(3, 4) if script == "vietnamese" else random.randint(2, 3), "sentence")
    return Book(number, number, title, (some_words(2, "title"),))


def _inks(book: Book, script: str, case: TypeCase, random: Random) -> tuple[np.ndarray, np.ndarray]:
    title = texts.in_case(book.title, random.choice(("upper", "sentence")))
    if (typeface := case.pick(title + book.authors[0], random)) is None:
        raise click.ClickException(f"no font that was kept back can print “{title}”")
    stacked = printing.spaced(title, typeface, random, True) if script == "hangul" and random.random() < 0.5 else None
    return printing.shaped(title, typeface) if stacked is None else stacked, printing.shaped(book.authors[0], typeface)


if __name__ == "__main__":
    main()
