"""Kills commands at seeded random moments, and checks the library after each: `python -m tests.support.killing DIR`.

It is a program of its own so that it can fork each command from a warm process that has no threads. A moment is so
much processor time, which a busy machine does not shift. SIGPROF, left unhandled, ends a process as SIGKILL does.
"""

import json
import os
import random
import shutil
import signal
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import cv2

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.commands.main import main
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.recognition.finder import Finder, MatchOptions
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import display_photo
from tests.support.library import assert_sound, numbered_list, titles

KILLS_OF_EACH = 25
REPEATED_EVERY = 5  # so often, the killed command is run again to its end


def run(root, *arguments):
    os.environ["COVERFINDER_DATA"] = str(root)
    main([str(argument) for argument in arguments], standalone_mode=False)


def run_forked(root, arguments, lifetime_s=0):
    """Whether it was killed, and the processor time that it took."""
    if not (child := os.fork()):
        status = 1
        try:
            signal.setitimer(signal.ITIMER_PROF, lifetime_s)
            run(root, *arguments)
            status = 0
        finally:
            if status:
                sys.excepthook(*sys.exc_info())
            os._exit(status)
    _, status, usage = os.wait4(child, 0)
    assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGPROF), arguments
    return status != 0, usage.ru_utime + usage.ru_stime


def prepare(scratch):
    """A library of one cover, and the commands to run on copies of it."""
    covers = [scratch / f"{number}.jpg" for number in range(3)]
    for path, book in zip(covers, CLASSICS, strict=False):
        draw_cover(book, 300).save(path)
    (scratch / "list.csv").write_text(numbered_list(400))
    run(scratch / "start", "add", covers[0])
    run(scratch / "other", "add", scratch / "list.csv", covers[1], covers[0])
    run(scratch / "other", "backup", scratch / "other.zip")
    return {
        "add": ["add", *covers[1:]],
        "import": ["add", scratch / "list.csv"],
        "rebuild": ["rebuild"],
        "restore": ["restore", "--yes", scratch / "other.zip"],
    }


def checked_titles(root, photo):
    folder = DataFolder(root)
    (result,) = Finder(Settings(folder)).match([photo], MatchOptions(only="covers"))
    assert [match.book.title for match in result.matches] == ["0"]
    with Catalogue(folder) as catalogue:
        assert_sound(catalogue)
        return titles(catalogue)


def kill_all(scratch):
    cv2.setNumThreads(0)
    commands = prepare(scratch)
    photo = Photo(as_jpeg(display_photo(CLASSICS[:1], size=(400, 300)).image))
    before = checked_titles(scratch / "start", photo)
    moments, kills, root = random.Random(0), Counter(), scratch / "victim"

    def renew():
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(scratch / "start", root)

    for name, arguments in commands.items():
        renew()
        run(root, *arguments)  # here, so that what it imports is warm in the forks
        after = checked_titles(root, photo)
        renew()
        _, duration_s = run_forked(root, arguments)
        while kills[name] < KILLS_OF_EACH:
            renew()
            killed, _ = run_forked(root, arguments, moments.uniform(0.001, duration_s))
            kills[name] += killed
            assert checked_titles(root, photo) in (before, after), name
            if killed and kills[name] % REPEATED_EVERY == 0:
                run_forked(root, arguments)
                assert checked_titles(root, photo) == after, name
    return kills


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        killed_commands = kill_all(Path(sys.argv[1]))
    print(json.dumps(killed_commands))
