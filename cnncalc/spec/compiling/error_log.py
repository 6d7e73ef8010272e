"""Collects the errors of compiling a spec, which carries on after each so that one run reports them all."""

from ...core.errors import SourceError


class ErrorLog:
    """The errors so far, and what they leave in doubt."""

    def __init__(self) -> None:
        self.errors: list[SourceError] = []
        self.can_expand = True  # False once an error could change any figure, so that none may be shown
        self.may_lack_blocks = False  # True once an error may have hidden blocks, so that their calls are no errors

    def report(self, error: SourceError) -> None:
        self.errors.append(error)

    def report_fatal(self, error: SourceError) -> None:
        """Reports an error after which no layer may be shown."""
        self.report(error)
        self.can_expand = False
