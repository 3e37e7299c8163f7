"""Headings, cells and files as people in many countries really have them."""

import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest
from odf import opendocument, table, text

from coverfinder.base.errors import InvalidInputError
from coverfinder.books.details import Details
from coverfinder.lists.entries import ListOptions
from coverfinder.lists.reading import read_list
from tests.support.library import DUNE, DUNE_10, isbn13


def read(content, **options):
    return read_list(content if isinstance(content, bytes) else content.encode(), "list", ListOptions(**options))


def names(content, **options):
    return [(entry.details.full_title, *entry.details.authors) for entry in read(content, **options).entries]


def xlsx(**sheets):
    workbook, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def ods(rows):
    document, sheet, file = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Books"), io.BytesIO()
    for values in rows:
        sheet.addElement(row := table.TableRow())
        for value in values:
            is_text = isinstance(value, str)
            cell = table.TableCell(valuetype="string") if is_text else table.TableCell(valuetype="float", value=value)
            cell.addElement(text.P(text=str(value)))
            row.addElement(cell)
    document.spreadsheet.addElement(sheet)
    document.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(
            f"{headings}\nDune;Frank Herbert;\n"
            for headings in (
                "Titre;Auteur(s);Éditeur",
                "Titel;Autor/in;Verlag",
                "Buchtitel;Verfasser*in;ISBN-Nr.",
                "Название;Автор;ISBN",
                "Título del libro;Autor/a;Editorial",
                "タイトル;著者;出版社",
                "العنوان;المؤلف;الناشر",
                "title;author_text;remote_id",
                "Title (required);Author 1;Author 2",
            )
        ),
        "Title,Author First,Author Last\nDune,Frank,Herbert\n",
        "Name;Vorname;Titel\nHerbert;Frank;Dune\n",
        "Title,Author,First Name,Last Name\nDune,Frank Herbert,Zoë,Reader\n",
    ],
)
def test_headings_are_understood(content):
    assert names(content) == [("Dune", "Frank Herbert")]


def test_the_user_can_say_what_columns_mean():
    content = "Opus;Wer;Name\nDune;Frank Herbert;mine\n"
    assert names(content, columns={"opus": "title", "2": "author"}) == [("Dune", "Frank Herbert")]
    assert read(content, columns={"Opus": "title", "Wer": "ignore"}).entries[0].kept == '{"Name":"mine"}'
    assert names("Dune,Herbert\nEmma,Austen\n", columns={"1": "title", "2": "authors"}, header=False)[0][0] == "Dune"
    for columns, cause in (({"Opsu": "title"}, "no column 'Opsu'; it has Opus"), ({"Opus": "tilte"}, "cannot mean")):
        with pytest.raises(InvalidInputError, match=cause):
            read(content, columns=columns)


def test_the_command_previews_columns_and_takes_corrections(run, tmp_path):
    (path := tmp_path / "books.csv").write_text("Opus;Autor;Regal\nDune;Frank Herbert;3\n")
    shown = run("add", "--preview", path, status=1).output
    assert [line.split()[1:3] for line in shown.splitlines()[2:4]] == [["Opus", "keep"], ["Autor", "authors"]]
    run("add", "--preview", path, "--column", "Opus=title")
    assert "empty" in run("books").output
    assert "Kept with the books, for export: Regal." in run("add", path, "--column", "Opus=title").output
    (row,) = csv.DictReader(io.StringIO(run("export").stdout))
    assert (row["Title"], row["Regal"]) == ("Dune", "3")


def test_a_list_of_turned_names_settles_the_doubtful_ones():
    rows = ['A,"Austen, Jane, 1775-1817"', 'B,"Woolf, Virginia"', 'C,"Blasco Ibáñez, Vicente Juan"']
    assert names("\n".join(["title,author", *rows]))[2] == ("C", "Vicente Juan Blasco Ibáñez")
    assert len(names('title,author\nA,Jane Austen\nB,"Neil Gaiman, Terry Pratchett"\n')[1]) == 3


@pytest.mark.parametrize(
    "cell",
    [
        f"{DUNE}, {DUNE_10}",
        "0-441-17271-7 (pbk.)",
        f"{DUNE_10} {isbn13(5)}",
        f"ISBN: {DUNE}; 12.99",
        f"123|{DUNE} (v.1)",
    ],
)
def test_an_isbn_is_found_among_other_things_and_the_cell_is_kept(cell):
    listed = read(f'title,isbn\nDune,"{cell}"\n')
    assert (listed.entries[0].details.isbn, listed.problems) == (DUNE, [])
    assert json.loads(listed.entries[0].kept) == {"isbn (list)": cell}


def test_volumes_are_numbers_however_written():
    listed = read("Titel;Band\nA;03\nA;III\nA;Vol. 3\nA;3,0\nA;3a\n")
    assert [entry.details.volume for entry in listed.entries] == ["3", "3", "3", "3", "3a"]
    assert names("Title,Series,Volume\nMort,Discworld,4\nSaga,Saga,2\nSaga 3,,3\n") == [
        ("Mort",),
        ("Saga, Vol. 2",),
        ("Saga 3",),
    ]


@pytest.mark.parametrize("first", ['"Unclosed,A', 'Unclosed,"A'])
def test_an_unclosed_quote_and_a_later_inch_mark_swallow_no_row(first):
    listed = read(f'title,author\n{first}\nEmma,B\nKim,C\nThe 12",D\n')
    assert [entry.line for entry in listed.entries] == [2, 3, 4, 5]
    assert [problem.line for problem in listed.problems] == [2]


def test_notes_may_span_lines_but_notes_that_look_like_rows_are_named():
    assert read('title,author,notes\nEmma,A,"Lent once,\nand lost"\nKim,B,\n').problems == []
    listed = read('title,author,notes\nEmma,A,"torn\nKim,B,\nAtlas,C,12"\n')
    assert [(problem.line, "line 4" in problem.message) for problem in listed.problems] == [(2, True)]


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1253", "Η φόνισσα,Αλέξανδρος Παπαδιαμάντης\nΑσκητική,Νίκος Καζαντζάκης"),
        ("cp1254", "Benim Adım Kırmızı,Orhan Pamuk\nİnce Memed,Yaşar Kemal"),
        ("cp1255", "סיפור על אהבה וחושך,עמוס עוז"),
        ("koi8-r", "Мастер и Маргарита,Михаил Булгаков"),
        ("big5", "紅樓夢,曹雪芹\n三國演義,羅貫中"),
        ("cp1252", "Jane Eyre,Charlotte Brontë\nLes Misérables,Victor Hugo"),
    ],
)
def test_an_encoding_is_inferred_and_named(encoding, rows):
    content = f"title,author\n{rows}\n".encode(encoding)
    assert names(content) == [tuple(row.split(",")) for row in rows.splitlines()]
    assert read(content).encoding_inferred


def test_an_encoding_can_be_given():
    content = "title,author\nDievų miškas,Balys Sruoga\n".encode("cp1257")
    assert names(content, encoding="cp1257") == [("Dievų miškas", "Balys Sruoga")]
    assert not read(content, encoding="cp1257").encoding_inferred
    assert "encoding" in read(content, encoding="utf-8").problems[0].message
    for name in ("klingon", "base64"):
        with pytest.raises(InvalidInputError, match=name):
            read(content, encoding=name)


@pytest.mark.parametrize("save", [lambda rows: xlsx(Books=rows), ods], ids=["xlsx", "ods"])
def test_a_workbook_is_read(save):
    rows = [["My books"], [""], ["Title", "ISBN", "Year", "Notes"], [1984, int(DUNE), 1949, 'a, "b"'], ["", "", 1950]]
    listed = read(save(rows))
    assert [entry.details for entry in listed.entries] == [
        Details("1984", isbn=DUNE, year=1949, notes='a, "b"', source="list")
    ]
    assert [problem.line for problem in listed.problems] == [5]


def test_every_sheet_is_read_or_named():
    study = [[], [None, "Title", "Lent to", "Lent since"], [None, "Emma", "Zoë", datetime(2024, 2, 1)]]
    listed = read(xlsx(Study=study, Wishlist=[["Titel"], ["Kim"]], Sums=[["Spent", 12]], Empty=[]))
    assert [(row.details.title, row.shelf, row.line) for row in listed.entries] == [
        ("Emma", "Study", 3),
        ("Kim", "Wishlist", 2),
    ]
    assert str(listed.entries[0].lent_since) == "2024-02-01"
    assert ["'Sums' was not read" in problem.message for problem in listed.problems] == [True]


def test_a_merged_cell_speaks_for_each_of_its_rows():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in (
        [],
        [None, "Author", "Title"],
        [None, "Austen", "Emma"],
        [None, None, "Persuasion"],
        [None, None, "Edda"],
    ):
        workbook.active.append(row)
    workbook.active.merge_cells("B3:B4")
    workbook.save(file)
    assert names(file.getvalue()) == [("Emma", "Austen"), ("Persuasion", "Austen"), ("Edda",)]
