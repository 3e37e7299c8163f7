"""The faces of things that are not books, and most of all those that look like them."""

from random import Random

import cv2
import numpy as np

from training.outlines import materials as stock
from training.outlines.materials import Colour, clouds, colour, ink_on, lettering, paste, plain, resized, shaded, write


def wood_colour(rng: Random) -> Colour:
    red = rng.uniform(50, 235)
    green = rng.uniform(0.5, 0.85)
    return round(red), round(red * green), round(red * green * rng.uniform(0.45, 0.8))


def board(rng: Random, paint: Colour, grain: float) -> np.ndarray:
    """With the grain running across."""
    streaks = clouds(rng, 160, 128, (rng.randint(2, 9), rng.randint(12, 128))) + clouds(rng, 160, 128, (5, 6)) / 2
    return shaded(plain(160, 128, paint), 1 + grain * streaks)


def surface(rng: Random) -> np.ndarray:
    """A wall, a table or a cloth."""
    kind = rng.random()
    if kind < 0.25:
        return stock.picture(rng, 400, 400)
    if kind < 0.55:
        return board(rng, wood_colour(rng), rng.uniform(0.02, 0.15))
    if kind < 0.62:
        return slats(rng)
    cells = round(stock.log_uniform(rng, 3, 250))
    paint = plain(256, 256, colour(rng, rng.choice(("light", None))))
    return shaded(paint, 1 + 0.15 * rng.random() ** 2 * clouds(rng, 256, 256, (cells, cells)))


def slats(rng: Random) -> np.ndarray:
    """A fence, a radiator, panelling, blinds or a curtain."""
    side, pitch = 400, rng.randint(8, 50)
    paint = rng.choice((wood_colour(rng), colour(rng)))
    face = stock.picture(rng, side, side) if rng.random() < 0.3 else plain(side, side, colour(rng, "dark"))
    if rng.random() < 0.25:
        return shaded(plain(side, side, paint), 0.8 + 0.22 * clouds(rng, side, side, (side // pitch * 2, 2)))
    plank, variety, width = board(rng, paint, rng.uniform(0, 0.15)), rng.uniform(0, 0.2), pitch * rng.uniform(0.5, 0.97)
    for x in range(0, side, pitch):
        start = rng.randrange(100)
        slat = resized(plank[start : start + 25].transpose(1, 0, 2), width, side)
        paste(face, cv2.convertScaleAbs(slat, alpha=rng.gauss(1, variety)), x, 0)
    for _ in range(rng.choice((0, 0, 2))):
        paste(face, resized(plank, side, pitch), 0, rng.uniform(0, side))
    return np.ascontiguousarray(np.rot90(face, rng.choice((0, 0, 1))))


def sign(rng: Random, width: float, height: float) -> np.ndarray:
    paper = colour(rng, rng.choice(("light", None)))
    face = plain(width, height, paper)
    text = stock.words(rng, max(round(width / height / 5), 1))
    mask = lettering(rng.choice((text, text.upper())), rng.choice(stock.fonts()))
    write(face, mask, (0.08 * width, 0.25 * height, 0.84 * width, 0.5 * height), ink_on(rng, paper))
    return face


def page(rng: Random) -> np.ndarray:
    """Dense print, in columns."""
    width, height, pitch, columns = 420, 560, rng.randint(8, 26), rng.choice((1, 1, 2, 3))
    face, font, rim = plain(width, height, colour(rng, "light")), rng.choice(stock.fonts()), rng.randint(8, 45)
    column = (width - 2 * rim) / columns
    prose = lettering(stock.words(rng, 90).capitalize(), font)
    prose = resized(prose, prose.shape[1] * 0.8 * pitch / prose.shape[0], 0.8 * pitch)
    for x in rim + column * np.arange(columns):
        for y in range(rim, height - rim - pitch, pitch):
            start, share = rng.randrange(prose.shape[1] // 2), rng.choice((1, 1, 1, 1, 1, rng.random()))
            paste(face, (25, 25, 30), x, y, prose[:, start : start + max(round((column - 10) * share), 1)])
    if rng.random() < 0.2:
        paste(face, stock.picture(rng, column - 10, 120), rim, rng.uniform(rim, 400))
    return face


def painting(rng: Random) -> np.ndarray:
    """In a frame or a mount, or bare."""
    face = stock.picture(rng, rng.uniform(170, 340), rng.uniform(170, 340), 0.5)
    face = cv2.addWeighted(
        face, share := rng.uniform(0.4, 1), plain(face.shape[1], face.shape[0], wood_colour(rng)), 1 - share, 0
    )
    for _ in range(rng.choice((0, 0, 1, 2, 4))):
        paint = rng.choice((wood_colour(rng), colour(rng, "light"), colour(rng, "dark")))
        face = cv2.copyMakeBorder(face, *[round(stock.log_uniform(rng, 2, 30))] * 4, cv2.BORDER_CONSTANT, value=paint)
    if rng.random() < 0.5:  # carved
        rim = rng.randint(12, 50)
        width, height, cells = face.shape[1] + 2 * rim, face.shape[0] + 2 * rim, rng.randint(30, 130)
        frame = plain(width, height, wood_colour(rng))
        for inset in rng.sample(range(rim), 4):
            cv2.rectangle(frame, (inset, inset), (width - inset, height - inset), wood_colour(rng), rng.randint(1, 6))
        frame = shaded(frame, 1 + rng.uniform(0.05, 0.45) * clouds(rng, width, height, (cells, cells)))
        paste(frame, face, rim, rim)
        return frame
    return face


def facade(rng: Random) -> np.ndarray:
    """Storeys of windows between piers, over shop fronts."""
    side, across, down = 440, rng.randint(12, 70), rng.randint(25, 120)
    wall = rng.choice((wood_colour(rng), colour(rng, "light"), colour(rng, "dull"), colour(rng, "dark")))
    face = shaded(plain(side, side, wall), 1 + rng.uniform(0, 0.1) * clouds(rng, side, side, (40, 120)))
    width, height = across * rng.uniform(0.3, 0.92), down * rng.uniform(0.4, 1)
    glass = cv2.convertScaleAbs(stock.picture(rng, side, side), alpha=rng.uniform(0.1, 0.8))
    frame, bars, blinds = colour(rng), rng.randint(0, 3), rng.uniform(-0.3, 0.5)
    for y in range(4, side, down):
        for x in range(4, side, across):
            window = glass[y : y + round(height), x : x + round(width)].copy()
            if rng.random() < blinds:
                window[: rng.randint(1, down)] = colour(rng, "light")
            for bar in range(1, bars):
                window[:, bar * window.shape[1] // bars] = window[bar * window.shape[0] // bars] = frame
            paste(face, cv2.copyMakeBorder(window, 1, 2, 1, 1, cv2.BORDER_CONSTANT, value=frame), x, y)
    if rng.random() < 0.5:
        pier = resized(np.array([[wall, colour(rng, "light"), wall]], np.uint8), across - width, side)
        for x in range(4, side, across * rng.randint(1, 2)):
            paste(face, pier, x + width + 1, 0)
    if rng.random() < 0.6:
        storey, x = rng.randint(60, 170), 0
        while x < side:
            door = stock.picture(rng, rng.randint(10, 70), storey * rng.uniform(0.8, 1))
            door = cv2.convertScaleAbs(door, alpha=rng.uniform(0.1, 0.7))
            door = cv2.copyMakeBorder(door, 3, 0, *[rng.randint(1, 8)] * 2, cv2.BORDER_CONSTANT, value=frame)
            paste(face, door, x, side - len(door))
            x += door.shape[1] + rng.choice((0, 0, 12))
    for _ in range(rng.choice((0, 1, 3, 6))):
        board_ = sign(rng, rng.uniform(50, 220), rng.uniform(14, 40))
        paste(face, np.rot90(board_, rng.choice((0, 0, 0, 3))), rng.uniform(0, side), side - rng.uniform(40, 200))
    return face


def keyboard(rng: Random) -> np.ndarray:
    paint = colour(rng, rng.choice(("dark", "dark", "light")))
    face = cv2.convertScaleAbs(plain(400, 140, paint), alpha=0.6)
    for y in range(8, 130, 21):
        for x in range(rng.randint(4, 14), 380, 21):
            face[y : y + 17, x : x + 17] = paint
            face[y + 4 : y + 8, x + 4 : x + rng.randint(6, 9)] = 140
    return face


def binder(design: Random, rng: Random) -> np.ndarray:
    """The back of a lever-arch file, lying like a spine: a ruled label and a finger hole."""
    width = design.randint(50, 80)
    face = plain(320, width, colour(design.choice((design, rng))))
    ticket = plain(design.uniform(110, 190), width * design.uniform(0.6, 0.85), colour(design, "light"))
    ticket[:, 12 :: design.randint(16, 40)] = 130
    if rng.random() < 0.7:
        mask = np.rot90(lettering(stock.words(rng, 1), rng.choice(stock.fonts())), rng.choice((1, 2)))
        write(ticket, mask, (8, 8, ticket.shape[1] - 16, ticket.shape[0] - 16), colour(rng, "dark"))
    paste(face, ticket, design.uniform(12, 30), (width - ticket.shape[0]) / 2)
    centre, radius = (design.randint(245, 275), width // 2), design.randint(12, 17)
    cv2.circle(face, centre, radius, (190, 190, 195), -1, cv2.LINE_AA)
    cv2.circle(face, centre, radius - 3, colour(design, "dark"), -1, cv2.LINE_AA)
    return face


def box_front(rng: Random) -> np.ndarray:
    """A carton, a basket or a drawer."""
    face = (
        resized(surface(rng), 160, 120)
        if rng.random() < 0.4
        else plain(160, 120, rng.choice((wood_colour(rng), colour(rng))))
    )
    if rng.random() < 0.5:
        face[(lid := rng.randint(12, 35)) : lid + 2] //= 2
    if rng.random() < 0.5:
        paste(face, sign(rng, 60, 24), 50, rng.uniform(40, 85))
    if rng.random() < 0.4:
        cv2.ellipse(face, ((80, rng.uniform(20, 60)), (rng.uniform(10, 45), 12), 0), colour(rng, "dark"), -1)
    return face
