"""Time and memory of `coverfinder add` on a long list, and how long an edit made meanwhile waits.

python -m benchmarks.importing SCRATCH [--rows 200000] [--shape goodreads] [--service]
"""

import csv
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import click
import openpyxl

from coverfinder.base.settings import DataFolder
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, edit_book
from coverfinder.catalogue.database import Catalogue
from tests.support.library import isbn13
from tests.support.service import Service

SYLLABLES = [first + second for first in "bcdfghklmnprstvw" for second in ("a", "e", "i", "o", "ur", "an", "el")]
PLAIN = ("title", "author", "isbn")
GOODREADS = (
    *("Title", "Author", "ISBN13", "Book Id", "Author l-f", "My Rating", "Publisher", "Binding", "Number of Pages"),
    *("Year Published", "Date Added", "Bookshelves", "Exclusive Shelf", "Read Count", "Owned Copies"),
)


def rows(count, shape):
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 4))).title() for _ in range(30_000)]
    people = [chance.sample(words, 2) for _ in range(count // 4 + 1)]
    yield GOODREADS if shape == "goodreads" else PLAIN
    for number in chance.sample(range(10**8, 10**9), count):
        given, surname = chance.choice(people)
        row = [" ".join(chance.choices(words, k=chance.randint(1, 6))), f"{given} {surname}", isbn13(number)]
        if shape == "goodreads":
            row += [number, f"{surname}, {given}", number % 6, words[number % 500], "Paperback", number % 900]
            row += [1900 + number % 120, "2024/02/01", words[number % 30], "read", 1, 0]
        yield row


def write_list(path, count, shape):
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in rows(count, shape):
            sheet.append(row)
        workbook.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows(count, shape))


def waits_of(edit, is_running):
    waits = []
    while is_running():
        started = time.monotonic()
        edit(f"Note {len(waits)}")
        waits.append(time.monotonic() - started)
        time.sleep(0.5)
    return f"{len(waits)} edits meanwhile, the slowest {max(waits, default=0):.2f} s"


def by_command(catalogue, path, name):
    environment = os.environ | {"COVERFINDER_DATA": str(catalogue.folder.root)}
    started, ended = time.monotonic(), []
    process = subprocess.Popen([sys.executable, "-m", "coverfinder", "add", path], env=environment)

    def is_running():
        process_id, status, usage = os.wait4(process.pid, os.WNOHANG)
        ended[:] = [status, usage]
        return not process_id

    edits = waits_of(lambda notes: edit_book(catalogue, 1, {"notes": notes}), is_running)
    status, usage = ended
    if status:
        raise click.ClickException("the import failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    cpu_s = usage.ru_utime + usage.ru_stime
    print(f"{name}: {time.monotonic() - started:.1f} s, {cpu_s:.1f} CPU s, {megabytes:.0f} MB; {edits}")


def by_service(folder, path):
    with Service(folder.root) as service:
        started = time.monotonic()
        job = service.post("/api/imports", files={"list": (path.name, path.read_bytes())}).json()
        edits = waits_of(
            lambda notes: service.request("PATCH", "/api/books/1", json={"notes": notes}).raise_for_status(),
            lambda: service.get(job["url"]).json()["state"] in ("queued", "running"),
        )
        print(
            f"Service: {time.monotonic() - started:.1f} s; {edits}; {service.get(job['url']).json()['outcome']['text']}"
        )


@click.command()
@click.argument("scratch", type=click.Path(path_type=Path))
@click.option("--rows", "count", default=200_000)
@click.option("--shape", type=click.Choice(["plain", "goodreads", "workbook"]), default="plain")
@click.option("--service", is_flag=True, help="Import by HTTP, and edit by HTTP.")
@click.option("--again", is_flag=True, help="Also time a second import of the list.")
def main(scratch, count, shape, service, again):
    scratch.mkdir(parents=True, exist_ok=True)
    path = scratch / f"{shape}-{count}.{'xlsx' if shape == 'workbook' else 'csv'}"
    if not path.exists():
        write_list(path, count, shape)
    shutil.rmtree(scratch / "imported", ignore_errors=True)
    with Catalogue(DataFolder(scratch / "imported")) as catalogue:
        add_book(catalogue, Details("The one that is edited"))
        if service:
            by_service(catalogue.folder, path)
        else:
            by_command(catalogue, path, "Import")
        if again:
            by_command(catalogue, path, "Again")


if __name__ == "__main__":
    main()
