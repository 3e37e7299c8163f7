from tests.browser.test_library import add

DIRECTION = "return getComputedStyle(arguments[0]).direction"


def test_titles_in_hebrew_run_from_the_right_and_leave_the_rest_alone(phone, service):
    book = add(service, title="מי שם? (חלק 2)", authors=["מיכל ברק"])
    add(service, title="Walden", authors=["Henry David Thoreau"])
    phone.open("/library")
    phone.sees("Walden")
    assert [phone.script(DIRECTION, title) for title in phone.find_all(".book strong")] == ["ltr", "rtl"]
    phone.open(f"/books/{book['id']}")
    phone.sees("מיכל ברק")
    assert [phone.script(DIRECTION, phone.find(part)) for part in ("h1", "main")] == ["rtl", "ltr"]
