"""Networks that are built by hand, with no reader."""

from cnncalc.core.builder import Builder
from cnncalc.core.request import Request
from cnncalc.core.wording import Wording


def new_builder():
    return Builder("net", "net", Request(), Wording())
