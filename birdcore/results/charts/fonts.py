"""Finding a font for names in scripts that matplotlib's own font lacks."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BASIC = "DejaVu Sans"  # comes with matplotlib


def cover_texts(figure: "Figure") -> None:
    """Add fallback fonts to a figure, within the `rc_context` that it will be drawn in."""
    from matplotlib import rcParams
    from matplotlib.font_manager import findfont, get_font
    from matplotlib.text import Text

    texts = figure.findobj(Text)
    basic = get_font(findfont(BASIC))
    used = {ord(letter) for text in texts for letter in text.get_text() if letter.isprintable()}
    if not (lacking := frozenset(code for code in used if not basic.get_char_index(code))):
        return
    families, uncovered = _fallbacks(lacking)
    rcParams["font.family"] = [BASIC, *families]
    for text in texts:
        text.set_fontfamily([BASIC, *families])
    if uncovered:  # as text, which the reader's browser can draw with a font of its own
        rcParams["svg.fonttype"] = "none"


@cache
def _fallbacks(lacking: frozenset[int]) -> tuple[list[str], frozenset[int]]:
    """The fewest installed fonts that have these characters, and those that none has."""
    from matplotlib.font_manager import findSystemFonts, fontManager
    from matplotlib.ft2font import FT2Font

    offers = {}
    for path in sorted(findSystemFonts()):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and "last resort" not in font.family_name.casefold():
                offers[path, font.family_name] = set(filter(font.get_char_index, lacking))
    families = []
    while any(lacking & offer for offer in offers.values()):
        path, family = max(offers, key=lambda font: len(lacking & offers[font]))
        fontManager.addfont(path)  # its list may be older than the font
        families.append(family)
        lacking -= offers[path, family]
    return families, lacking
