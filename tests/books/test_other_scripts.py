import pytest

from coverfinder.books.details import Details
from coverfinder.books.names import name_order
from coverfinder.books.scripts import other_order, script_of
from coverfinder.books.titles import fold, split_title, surname, work_key
from coverfinder.catalogue.books import add_books
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.search import Query, search


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Мёртвые души", "МЕРТВЫЕ ДУШИ"),
        ("Ο Καπετάν Μιχάλης", "Ο ΚΑΠΕΤΑΝ ΜΙΧΑΛΗΣ"),
        ("紅樓夢", "红楼梦"),
        ("أَلْف لَيْلَة", "الف ليـــله"),
        ("کلیله ۲", "كليله 2"),
        ("בְּרֵאשִׁית", "בראשית"),
        ("ﾉﾙｳｪｲの森", "ノルウェイの森"),
    ],
)
def test_spellings_of_one_title_fold_alike_and_for_good(one, other):
    assert fold(one) == fold(other) == fold(fold(one))


@pytest.mark.parametrize(
    ("title", "volume"),
    [
        ("Война и мир. Том 2", "2"),
        ("Тихий Дон, книга четвёртая", "4"),
        ("Сочинения. Т. IV", "4"),
        ("Ιστορία, Τόμος Β", "2"),
        ("토지 3권", "3"),
        ("토지 제12권", "12"),
        ("銀河鉄道 7巻", "7"),
        ("الأيام الجزء الثاني", "2"),
        ("کلیدر جلد ۳", "3"),
        ("תולדות העם כרך ב", "2"),
        ("Đất rừng, Tập 2", "2"),
        ("Моя первая книга", ""),
        ("Приключения Тома", ""),
        ("Дело в том первом письме", ""),
    ],
)
def test_volumes(title, volume):
    assert split_title(title).volume == volume


@pytest.mark.parametrize(
    "forms",
    [
        ("Антон Павлович Чехов", "Чехов Антон Павлович", "Чехов А. П.", "А.П. Чехов", "Чехов, Антон"),
        ("夏目 漱石", "夏目漱石"),
        ("한 강", "한강"),
    ],
)
def test_a_name_is_filed_under_its_surname_in_any_form(forms):
    assert {surname(form) for form in forms} == {surname(forms[0])}
    assert len({name_order(form).split()[0] for form in forms}) == 1


@pytest.mark.parametrize(
    "titles",
    [
        ["Граф", "Ґудзик", "Ёлка", "Енеїда", "Європа", "Жито", "Іній", "Кобзар", "Љубав", "Мост", "Яма"],
        ["بوف", "پرنده", "الثلج", "چشم", "دل", "گل", "ماه"],
        ["あさ", "カラス", "きつね"],
    ],
)
def test_titles_sort_in_their_own_alphabet(titles):
    keys = [Details(title).title_order for title in titles]
    assert keys == sorted(keys)


def test_numbers_and_latin_words_keep_their_order_in_a_line_from_the_right():
    text = "שנת 1984 עם Big Brother"
    printed = "".join(text[index] for index in other_order(text))
    assert printed == "Big Brother םע 1984 תנש"
    assert "".join(printed[index] for index in other_order(printed)) == text
    assert (script_of(text), script_of("Café 東京")) == ("hebrew", None)


BOOKS = [
    Details(title, ["某人"])
    for title in ("紅樓夢", "红楼梦", "채식주의자", "الأَمير الصغير", "הנסיך הקטן", "Мёртвые души")
]
FOUND = {"楼梦": [1, 2], "紅樓": [1, 2], "채식 주의자": [3], "امير": [4], "נסיך": [5], "мертв": [6]}


def found(catalogue):
    return {text: sorted(search(catalogue, Query(text)).ids) for text in FOUND}


def test_search(catalogue):
    add_books(catalogue, BOOKS)
    assert found(catalogue) == FOUND


def test_keys_of_an_earlier_version_are_made_again(catalogue, folder):
    add_books(catalogue, BOOKS)
    with catalogue.transaction():
        catalogue.execute("INSERT INTO works (id, key) VALUES (99, '紅樓夢|某人')")
        catalogue.execute("UPDATE editions SET work_id = 99 WHERE id = 1")
        catalogue.execute("UPDATE editions SET title_order = title")
        catalogue.execute("UPDATE search_text SET title = 'old'")
        catalogue.execute("DELETE FROM migrations WHERE number = 70")
    logged = catalogue.value("SELECT max(sequence) FROM changes")
    with Catalogue(folder) as upgraded:
        rows = upgraded.execute("SELECT key, title_order FROM editions e JOIN works w ON w.id = work_id ORDER BY e.id")
        assert list(map(tuple, rows)) == [(work_key(book.title, book.authors), book.title_order) for book in BOOKS]
        assert found(upgraded) == FOUND
        assert upgraded.value("SELECT count(DISTINCT edition_id) FROM changes WHERE sequence > ?", (logged,)) == 6
