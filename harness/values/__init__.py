"""Convert, encode, compare and show data. Standard library only, Python 3.9 and newer."""

from .comparing import EXACT, Compare, difference
from .encoding import Json, TooLarge, Unencodable, canonical, decode, encode
from .showing import clip, printable, show

__all__ = [
    "EXACT",
    "Compare",
    "Json",
    "TooLarge",
    "Unencodable",
    "canonical",
    "clip",
    "decode",
    "difference",
    "encode",
    "printable",
    "show",
]
