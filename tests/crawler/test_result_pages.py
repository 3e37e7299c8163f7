"""Chromium against shops on loopback. Each start costs a second or two, so one shop shows many things."""

import json
import os
import threading
from contextlib import contextmanager

import psutil
import pytest

from coverfinder_crawler import browser
from coverfinder_crawler.formats.thumbnails import guess_original
from coverfinder_crawler.kinds import pages
from tests.support.crawling import ISBNS, cover
from tests.support.service import COMMAND, have_ended, until
from tests.support.sites import Reply, jpeg_reply, redirect

CAPTCHA = '<title>Robot Check</title><form action="/errors/validateCaptcha"><img src="/c.jpg" alt="Type this"></form>'
LAZY_LOADER = """<script>
    const watcher = new IntersectionObserver((seen) => seen.filter((entry) => entry.isIntersecting)
        .forEach((entry) => { entry.target.src = "/art/" + entry.target.dataset.number + ".jpg"; }));
    document.querySelectorAll("[data-number]").forEach((image) => watcher.observe(image));
</script>"""


def page(body):
    return Reply(f'<!doctype html><meta charset="utf-8"><header><img src="/art/9.jpg" alt="Shop"></header>{body}')


def card(title, image, rest=""):
    return f'<li class="book"><a href="/b/{title}"><img {image}></a><h3>{title}</h3>{rest}</li>'


@pytest.fixture
def shop(site):
    site.routes.update({f"/art/{number}.jpg": jpeg_reply(cover(number)) for number in range(10)})
    return site


def test_books_are_read_from_markup_and_json_ld_over_several_pages(library, shop, neighbour):
    shop.routes["/art/0._AC_UY218_.jpg"] = shop.routes["/art/small.jpg"] = jpeg_reply(cover(0, 120))
    shop.routes["/art/4_thumb.jpg"] = shop.routes.pop("/art/4.jpg")
    shop.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /third", "text/plain")
    shop.routes["/s"] = page(
        f"""<main><div class="offer"><a href="/sale"><img src="/art/8.jpg" alt="Summer sale"></a></div><ul>
        {card("Dune", 'src="/art/0._AC_UY218_.jpg"', f"<p>by Frank Herbert</p><p>ISBN-13: {ISBNS[0]}</p>")}
        {card("Emma", 'src="/art/small.jpg" srcset="/art/small.jpg 80w, /art/1.jpg?a,b 300w"', "<img src=stars.png>")}
        {card("Kim", 'src="/blank.svg" data-src="/art/2.jpg"', '<span class="author">Ann Lee and Bo Ray</span>')}
        {card("Bare", 'src="/no-image.png"')}<li style="height: 5000px"></li>
        {card("Walden", 'data-number="3" width="100" height="150"')}</ul></main>{LAZY_LOADER}
        <script src="{neighbour.url}/a.js"></script><iframe src="{neighbour.url}/b"></iframe>
        <script>fetch("{neighbour.url}/c"); alert("Sale!")</script>
        <footer><div class="g-recaptcha">Newsletter</div></footer><a href="/s?page=2">Next ›</a>"""
    )
    stated = {"@type": "Book", "name": "Ivanhoe &amp; Co", "author": {"name": "Walter Scott"}, "isbn": ISBNS[1]}
    listed = {"@graph": [{"@type": "ItemList", "itemListElement": [{"item": {**stated, "url": "/b/Ivanhoe"}}]}]}
    shop.routes["/s?page=2"] = page(
        f"""<script type="application/ld+json">{json.dumps(listed)}</script><link rel="next" href="/third">
        <script type="application/ld+json">{{broken</script><ul>{card("Ivanhoe", 'src="/art/4_thumb.jpg"')}
        <li itemscope itemtype="https://schema.org/Book"><img itemprop="image" src="/art/5.jpg">
        <p itemprop="author" itemscope><span itemprop="name">Bram Stoker</span></p><b itemprop="name">Dracula</b>
        <meta itemprop="isbn" content="{ISBNS[2]}"></li></ul>"""
    )
    run = library.crawl(library.add_source(f"{shop.url}/s"))
    assert [(book.title, book.authors, book.isbn) for book in library.books()] == [
        ("Dune", ("Frank Herbert",), ISBNS[0]),
        ("Emma", (), None),
        ("Kim", ("Ann Lee", "Bo Ray"), None),
        ("Walden", (), None),
        ("Ivanhoe & Co", ("Walter Scott",), ISBNS[1]),
        ("Dracula", ("Bram Stoker",), ISBNS[2]),
    ]
    assert {library.cover_height(title) for title in library.titles()} == {450}
    assert (run.counts.pages, run.counts.downloads, run.counts.no_cover) == (2, 6, 1)
    assert "robots.txt" in run.stopped_by.message
    assert shop.paths("/third") == neighbour.requests == []
    assert all(request.headers["User-Agent"].startswith("coverfinder/") for request in shop.requests)


def test_selectors_and_a_button_that_loads_more(library, shop):
    def row(number, title):
        return f'<tr><td><img src="/art/9.jpg"><img class="c" src="/art/{number}.jpg"><td><i>{title}</i><td>Ann Lee'

    shop.routes["/more"] = Reply(row(1, "Emma"))
    shop.routes["/s"] = page(
        f"""<table>{row(0, "Dune")}</table><button id="on" onclick="this.remove(); fetch('/more').then((r) => r.text())
        .then((rows) => document.querySelector('tbody').insertAdjacentHTML('beforeend', rows))">On</button>"""
    )
    selectors = {"item": "tr", "image": ".c", "title": "i", "author": "td:last-child", "next": "#on"}
    run = library.crawl(library.add_source(f"{shop.url}/s", **selectors))
    assert [(book.title, book.authors) for book in library.books()] == [("Dune", ("Ann Lee",)), ("Emma", ("Ann Lee",))]
    assert (run.state, run.counts.pages, shop.paths("/art/9")) == ("done", 2, [])


def test_a_captcha_stops_the_crawl_and_keeps_what_came_before(library, shop):
    books = card("Dune", 'src="/art/0.jpg"') + card("Emma", 'src="/art/1.jpg"')
    shop.routes["/s"] = page(f'<ul>{books}</ul><a rel="next" href="/two">2</a>')
    shop.routes["/two"] = Reply(CAPTCHA)
    run = library.crawl(library.add_source(f"{shop.url}/s"))
    assert (run.state, run.stopped_by.code) == ("failed", "captcha")
    assert "--visible" in run.stopped_by.message
    assert library.titles() == ["Dune", "Emma"]
    assert (shop.paths("/two"), shop.paths("/errors")) == (["/two"], [])


def test_run_by_hand_it_waits_for_the_person_to_answer_the_captcha(library, shop, monkeypatch):
    drivers = []

    @contextmanager
    def without_a_screen(*, visible, arguments):
        assert visible
        with browser.start_chromium(arguments=arguments) as driver:
            drivers.append(driver)
            yield driver

    def person(message):
        assert "CAPTCHA" in message
        drivers[0].execute_script("document.forms[0].submit()")

    monkeypatch.setattr(pages, "start_chromium", without_a_screen)
    shop.routes["/s"] = Reply(CAPTCHA, status=503)
    shop.routes["/errors/validateCaptcha"] = page(card("Dune", 'src="/art/0.jpg"') + card("Emma", 'src="/art/1.jpg"'))
    run = library.crawl(library.add_source(f"{shop.url}/s"), person=person)
    assert (run.state, library.titles()) == ("done", ["Dune", "Emma"])


def test_a_page_cannot_send_the_browser_to_another_private_origin(library, shop, neighbour):
    shop.routes["/s"] = redirect(f"{neighbour.url}/admin")
    run = library.crawl(library.add_source(f"{shop.url}/s", "pages"))
    assert "private address" in run.stopped_by.message
    assert neighbour.requests == []


def test_a_page_that_robots_txt_forbids_is_not_loaded(library, shop):
    shop.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /", "text/plain")
    assert library.crawl(library.add_source(f"{shop.url}/s", "pages")).state == "failed"
    assert shop.paths() == ["/robots.txt"]


@pytest.mark.parametrize(
    ("thumbnail", "original"),
    [
        ("I/81a+b._AC_SR160,160_QL70_.jpg", "I/81a+b.jpg"),
        ("uploads/dune-200x300.png", "uploads/dune.png"),
        ("products/dune_360x.jpg?v=17&width=360", "products/dune.jpg?v=17"),
        ("b/id/123-M.jpg", "b/id/123-L.jpg"),
        ("covers/catch-22.jpg?id=4", None),
    ],
)
def test_the_original_is_guessed_from_a_thumbnails_address(thumbnail, original):
    assert guess_original(f"https://shop.invalid/{thumbnail}") == (original and f"https://shop.invalid/{original}")


def test_a_killed_crawl_leaves_no_browser_running(library, shop):
    asked, killed = threading.Event(), threading.Event()
    shop.routes["/s"] = lambda _: asked.set() or (killed.wait() and None)
    library.add_source(f"{shop.url}/s", "pages")
    with psutil.Popen(
        [*COMMAND, "crawl"], env=os.environ | {"COVERFINDER_DATA": str(library.settings.folder.root)}
    ) as crawl:
        try:
            until(asked.is_set, "the browser to ask for the page")
            started = crawl.children(recursive=True)
            assert any("chrom" in process.name() for process in started)
        finally:
            crawl.kill()
            killed.set()
    until(lambda: have_ended(started), "the browser to end", timeout_s=30)
