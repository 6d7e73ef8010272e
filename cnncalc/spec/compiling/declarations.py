"""Reads a file's `blocks` and `defaults`. The steps inside the blocks are compiled later."""

import re

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import quoted
from ..expressions.work import LIST_CHARACTERS, characters_of
from ..layer_types.signature import STEP_OPTIONS
from ..layer_types.spellings import is_reserved
from ..parsing.commas import split_at_commas
from ..parsing.hints import lookalike_hint
from ..parsing.items import Item, Scalar, is_empty, pairs_of, scalar_at
from .binding import options_by_name
from .program import BlockDefinition
from .spec_file import SpecFile, check_variable_name
from .type_table import TypeTable

# name(argument, argument=default), where the parentheses may be left out.
_BLOCK_HEADER = re.compile(r"\s*([^\W\d][\w-]{0,199})\s*(?:\((.*)\))?\s*", re.DOTALL)


def declare_blocks(item: Item, file: SpecFile, types: TypeTable) -> None:
    """Adds the blocks of a file to `types`, with their names and arguments."""
    for header, body in pairs_of(item, "blocks", "blocks: {stage(filters): [conv: filters, relu]}"):
        name, arguments = _split_header(header)
        block = BlockDefinition(name, header, file, body)
        types.add_block(block)
        try:
            for argument in arguments:
                _declare_argument(block, argument)
            if is_empty(body):
                raise SourceError(Code.STRUCTURE, f"the block {name} has no steps", "indent them under it", header)
        except SourceError as error:
            file.log.report_fatal(error)
            block.broken = True


def _split_header(header: Scalar) -> tuple[str, list[str]]:
    """Returns a block's name, and the text of each argument."""
    match = _BLOCK_HEADER.fullmatch(header.text)
    if not match:
        hint = lookalike_hint(header.text) or "write name(argument, argument=default)"
        raise SourceError(Code.STRUCTURE, f"{quoted(header.text)} does not declare a block", hint, header)
    name, arguments = match.groups("")
    if is_reserved(name):
        message = f"a block cannot take the name of the layer type {quoted(name)}"
        raise SourceError(Code.RESERVED_NAME, message, "rename it", header)
    return name, split_at_commas(arguments)


def _declare_argument(block: BlockDefinition, text: str) -> None:
    name, equals_sign, default_text = (part.strip() for part in text.partition("="))
    check_variable_name(name, block.at, also_reserved=STEP_OPTIONS)
    if name in block.defaults:
        raise SourceError(Code.DUPLICATE_NAME, f"{block.label} has two arguments called {name}", at=block.at)
    default = scalar_at(block.at, default_text)
    block.defaults[name] = block.file.compiler.argument(default) if equals_sign else None
    block.defaults_characters += LIST_CHARACTERS + characters_of(default)


def read_defaults(item: Item, file: SpecFile, types: TypeTable) -> None:
    """Fills in a file's defaults. They may be for a block of any file, so all blocks must have been declared."""
    log = file.log
    for key, options in pairs_of(item, "defaults", "defaults: {conv: {kernel: 3}}"):
        type = types.find(key.text)
        if type is None:
            error = types.unknown_type(key.text, key)
            error.hint = f"defaults go by layer type, as in defaults: {{conv: {{kernel: 3}}}}; {error.hint}"
            raise error
        if type.family in file.defaults:
            raise SourceError(Code.DUPLICATE_KEY, f"the defaults of {type.family} are already given", "merge them", key)
        errors_before = len(log.errors)
        pairs = pairs_of(options, f"the defaults of {key.text}", f"{key.text}: {{option: value}}")
        defaults = options_by_name(type, pairs, log.report)
        if name := defaults.pop("name", None):
            log.report(SourceError(Code.UNKNOWN_OPTION, "a name cannot be a default", at=name))
        file.defaults[type.family] = defaults
        if len(log.errors) > errors_before:
            file.broken_defaults.add(type.family)
