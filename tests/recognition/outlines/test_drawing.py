import numpy as np
from PIL import Image

from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import rectangle
from coverfinder.photos.photo import Photo
from coverfinder.recognition.drawing import draw_result
from coverfinder.recognition.results import PhotoResult, Unknown


def test_no_book_is_hidden_under_its_caption():
    standing = [(40 + 30 * number, 100, 30, 300) for number in range(10)]
    at_the_edge = [(360, 300, 40, 300)]
    lying = [(430, 250 + 30 * number, 300, 30) for number in range(5)]
    boxes = standing + at_the_edge + lying
    books = [Unknown((rectangle(w, h) + np.array([x, y])).tolist(), title="Война и мир " * 9) for x, y, w, h in boxes]
    photo = Photo(as_jpeg(Image.new("RGB", (800, 600), "black")))
    drawn = np.asarray(draw_result(photo, PhotoResult("shelf.jpg", 800, 600, 0, [], books)))
    for x, y, width, height in boxes:
        assert not drawn[y + 3 : y + height - 3, x + 3 : x + width - 3].any()
        assert drawn[y + height // 2, x - 1 : x + 2].any()
    assert (drawn[600:].max(axis=2) < 100).sum() > 100 * len(books)  # the titles, in the key under the photo
