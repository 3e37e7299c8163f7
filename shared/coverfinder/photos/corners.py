"""An outline as it is stored and sent, apart from `geometry` so that records need no NumPy."""

Corners = list[list[float]]  # four [x, y], clockwise from the book's own top-left, in pixels of the upright photo
