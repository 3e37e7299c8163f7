"""What a reference does for owners with no list: `python -m benchmarks.reference.owners DATA LIBRARY`.

Each photo of DATA/owners is scanned into one empty library that has LIBRARY's reference, and its sure proposals are
accepted. The weights have seen these owners; `python -m training.reference` gives the figures with each one left out.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from coverfinder import Library
from coverfinder.base.settings import DataFolder
from coverfinder.recognition import by_lettering
from coverfinder.recognition.naming.from_reference import propose_from_reference
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.reference.location import reference_file
from training.proposals.owners import keyed_photos
from training.reference.judging import summary


def main(data: Path, built: DataFolder) -> None:
    costs, proposed = [], {}

    def timed(faces, own, source):
        start = time.thread_time()
        proposals = propose_from_reference(faces, own, source)
        costs.append((1000 * (time.thread_time() - start), len(faces)))
        return proposals

    with tempfile.TemporaryDirectory() as scratch, Library(scratch) as library:
        link = reference_file(DataFolder(Path(scratch)))
        link.parent.mkdir()
        link.symlink_to(reference_file(built).absolute())
        photos = [photo for photo in keyed_photos(data) if photo.parent.name == "owners"]
        library.match(photos[0])  # loads what any naming needs
        for photo in photos:
            with patch.object(by_lettering, "propose_from_reference", timed):
                (result,) = library.scan(photo.stem, photo, accept=True).results
            proposed[photo] = [Proposal(match.book.title, match.book.authors, 1.0) for match in result.matches]
            proposed[photo] += [Proposal(one.title, one.authors, one.sureness) for one in result.unknown]
        made = [Proposal(book.title, tuple(book.authors)) for book in library.books()]
    print(*summary(data, proposed, made), sep="\n")
    total_ms, books = map(sum, zip(*costs, strict=True))
    print(
        f"the reference adds {total_ms / len(photos):.0f} CPU ms to a photo on average (target 200), "
        f"{total_ms / books:.1f} a book; at most {max(costs)[0]:.0f} ms, for {max(costs)[1]} books"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), DataFolder(Path(sys.argv[2])))
