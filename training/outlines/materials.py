"""What the drawn scenes are made from: colours, fonts, made-up words and openly licensed pictures."""

import colorsys
import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

# Each Debian package, and what is taken from it under /usr/share.
FONTS = {
    "fonts-bebas-neue": "fonts/opentype/bebas-neue/*",
    "fonts-cabin": "fonts/opentype/cabin/Cabin-[BR]*",
    "fonts-dejavu-core": "fonts/truetype/dejavu/DejaVuSerif*",
    "fonts-ebgaramond": "fonts/opentype/ebgaramond/EBGaramond12-[RI]*",
    "fonts-lato": "fonts/truetype/lato/Lato-[BHR]*",
    "fonts-league-spartan": "fonts/opentype/league-spartan/*",
    "fonts-liberation": "fonts/truetype/liberation/LiberationS*",
    "fonts-lobster": "fonts/opentype/lobster/*",
    "fonts-roboto-unhinted": "fonts/truetype/roboto/unhinted/RobotoCondensed-[BR]*",
    "fonts-urw-base35": "fonts/opentype/urw-base35/[CNPUZ]*",
    "fonts-vollkorn": "fonts/truetype/vollkorn/Vollkorn-[BR]*",
}
PICTURES = {
    "lomiri-wallpapers-16.04": "backgrounds/*_by_*.jpg",
    "mate-backgrounds": "backgrounds/mate/nature/*.jpg",
    "plasma-workspace-wallpapers": "wallpapers/*/contents/images/2560x1600.jpg",
}
_OPENCV_SAMPLES = (
    *("aero1.jpg", "aloeL.jpg", "baboon.jpg", "basketball1.png", "board.jpg", "building.jpg", "fruits.jpg"),
    *("graf1.png", "home.jpg", "left01.jpg", "leuvenA.jpg", "leuvenB.jpg", "rubberwhale1.png", "starry_night.jpg"),
)
_SKIMAGE_SAMPLES = ("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "motorcycle_left.png")
_SHARE = Path("/usr/share")
_PICTURE_SIDE_PX = 900
_FONT_PX = 44
_SYLLABLES = [
    start + vowel + end
    for start in ("", *"bcdfghjklmnprstvw", "th", "st", "ch")
    for vowel in "aeeiouy"
    for end in ("", "", *"nrslt")
]


def _installed(package: str, pattern: str) -> list[Path]:
    if not (paths := sorted(path for path in _SHARE.glob(pattern) if path.is_file())):
        raise SystemExit(f"Debian's {package} is needed: run `apt-get install {package}`")
    return paths


@cache
def fonts() -> list[ImageFont.FreeTypeFont]:
    paths = [path for entry in FONTS.items() for path in _installed(*entry) if path.suffix in (".otf", ".ttf")]
    return [ImageFont.truetype(path, _FONT_PX, layout_engine=ImageFont.Layout.BASIC) for path in paths]


@cache
def chinese_font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_installed("fonts-wqy-microhei", "fonts/truetype/wqy/*microhei*")[0], _FONT_PX)


@cache
def pictures() -> list[np.ndarray]:
    """RGB photos and artwork, with no books in them."""
    paths = [path for entry in PICTURES.items() for path in _installed(*entry)]
    paths += 2 * [_installed("opencv-doc", f"doc/opencv-doc/examples/data/{name}")[0] for name in _OPENCV_SAMPLES]
    skimage = find_spec("skimage")
    if skimage is None or skimage.origin is None:
        raise SystemExit("scikit-image's pictures are needed: run `pip install '.[training]'`")
    paths += 2 * [Path(skimage.origin).parent / "data" / name for name in _SKIMAGE_SAMPLES]
    return [np.asarray(_opened(path, "RGB", _PICTURE_SIDE_PX)) for path in paths]


@cache
def cut_outs() -> list[np.ndarray]:
    """RGBA animals, plants, toys and household things."""
    paths = _installed("tuxpaint-stamps-default", "tuxpaint/stamps/**/*.png")
    return [np.asarray(_opened(path, "RGBA", 200)) for path in paths if "symbols" not in path.parts]


def _opened(path: Path, mode: str, side_px: int) -> Image.Image:
    with Image.open(path) as image:
        image.thumbnail((side_px, side_px))
        return image.convert(mode)


def log_uniform(rng: Random, least: float, most: float) -> float:
    return least * (most / least) ** rng.random()


def numpy_rng(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(32))


def resized(pixels: np.ndarray, width: float, height: float) -> np.ndarray:
    size = max(round(width), 1), max(round(height), 1)
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, size)


def colour(rng: Random, tone: str | None = None) -> Colour:
    """As on real shelves, about half are nearly white or nearly black."""
    tone = tone or rng.choices(("light", "dark", "strong", "dull"), (25, 25, 28, 22))[0]
    hue = rng.choice((rng.random(), rng.gauss(0, 0.03), rng.gauss(0.6, 0.05), rng.gauss(0.11, 0.04))) % 1
    saturation, value = {
        "light": (0.25 * rng.random() ** 3, rng.uniform(0.8, 0.98)),
        "dark": (0.7 * rng.random() ** 2, rng.uniform(0.05, 0.24)),
        "strong": (rng.uniform(0.6, 0.95), rng.uniform(0.45, 0.95)),
        "dull": (rng.uniform(0.1, 0.7), rng.uniform(0.25, 0.8)),
    }[tone]
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, saturation, value))
    return red, green, blue


def ink_on(rng: Random, paper: Colour) -> Colour:
    least = rng.choice((80, 200, 300))
    inks = (colour(rng) for _ in range(8))
    return next((ink for ink in inks if abs(sum(ink) - sum(paper)) > least), (128, 128, 128))


def plain(width: float, height: float, paint: Colour) -> np.ndarray:
    return cv2.resize(np.array([[paint]], np.uint8), (max(round(width), 1), max(round(height), 1)))


def clouds(rng: Random, width: int, height: int, cells: tuple[int, int]) -> np.ndarray:
    """(height, width) smooth noise of spread about 1, with so many cells across and down."""
    return cv2.resize(numpy_rng(rng).standard_normal(cells[::-1], np.float32), (width, height))


def shaded(pixels: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Multiplied by a (height, width) map, or by one row or column of it."""
    light = np.ascontiguousarray(np.broadcast_to(light, pixels.shape[:2]), np.float32)
    return cv2.multiply(pixels, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def picture(rng: Random, width: float, height: float, least_share: float = 0.3) -> np.ndarray:
    """A random part of a random picture."""
    whole = rng.choice(pictures())
    scale = min(whole.shape[1] / width, whole.shape[0] / height) * log_uniform(rng, least_share, 1)
    across, down = math.ceil(width * scale - 0.01), math.ceil(height * scale - 0.01)
    x, y = rng.randint(0, whole.shape[1] - across), rng.randint(0, whole.shape[0] - down)
    part = resized(whole[y : y + down, x : x + across], width, height)
    return np.ascontiguousarray(part[..., rng.sample(range(3), 3)]) if rng.random() < 0.4 else part


def words(rng: Random, count: int) -> str:
    return " ".join("".join(rng.choices(_SYLLABLES, k=rng.choice((1, 2, 2, 3)))) for _ in range(count)).title()


def chinese(rng: Random, count: int) -> str:
    return "".join(chr(rng.randint(0x4E00, 0x6FFF)) for _ in range(count))


@cache
def _glyph(font: ImageFont.FreeTypeFont, letter: str) -> np.ndarray:
    mask = Image.new("L", (max(round(font.getlength(letter)), 1), round(1.5 * _FONT_PX)))
    ImageDraw.Draw(mask).text((0, 1.1 * _FONT_PX), letter, 255, font, "ls")
    return np.asarray(mask)


def lettering(text: str, font: ImageFont.FreeTypeFont) -> np.ndarray:
    """The mask of one line, cut close to its ink."""
    mask = np.hstack([_glyph(font, letter) for letter in text])
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width] if width else mask


def paste(canvas: np.ndarray, source: np.ndarray | Colour, x: float, y: float, mask: np.ndarray | None = None) -> None:
    """Puts pixels, or a colour through a mask, with the top left at (x, y). What falls outside is dropped."""
    if isinstance(source, tuple):
        assert mask is not None
        source = plain(mask.shape[1], mask.shape[0], source)
    if source.shape[2] == 4:
        source, mask = source[..., :3], source[..., 3]
    left, top = round(x), round(y)
    under = canvas[max(top, 0) : max(top + source.shape[0], 0), max(left, 0) : max(left + source.shape[1], 0)]
    part = np.s_[max(-top, 0) : max(-top, 0) + under.shape[0], max(-left, 0) : max(-left, 0) + under.shape[1]]
    if under.size and mask is not None:
        share = mask[part] * np.float32(1 / 255)
        under[:] = cv2.blendLinear(source[part], under, share, 1 - share)
    elif under.size:
        under[:] = source[part]


def write(
    canvas: np.ndarray, mask: np.ndarray, box: tuple[float, float, float, float], ink: Colour, stretch: float = 1.3
) -> None:
    """Fits a mask into the middle of (x, y, width, height), squeezing or stretching it by at most `stretch`."""
    x, y, width, height = box
    across, down = width / mask.shape[1], height / mask.shape[0]
    fitted = resized(mask, mask.shape[1] * min(across, stretch * down), mask.shape[0] * min(down, stretch * across))
    paste(canvas, ink, x + (width - fitted.shape[1]) / 2, y + (height - fitted.shape[0]) / 2, fitted)


def glare(rng: Random, canvas: np.ndarray) -> None:
    spot = cv2.ellipse(np.zeros((32, 32), np.uint8), ((16, 16), (18, rng.uniform(4, 18)), rng.uniform(0, 180)), 255, -1)
    spot = cv2.convertScaleAbs(cv2.GaussianBlur(spot, (0, 0), 3), alpha=rng.uniform(0.3, 1.5))
    spot = resized(spot, rng.uniform(30, 240), rng.uniform(30, 240))
    paste(canvas, (255, 255, 255), rng.uniform(-80, canvas.shape[1]), rng.uniform(-80, canvas.shape[0]), spot)
