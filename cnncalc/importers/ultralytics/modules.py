"""Finds the block that stands for a module: one of the user's own, or else one of modules.yaml."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.files import Files
from ...core.messages import did_you_mean, quoted
from ...core.spans import SourceFile
from ...spec.compiling.library import SpecLibrary
from ...spec.compiling.program import BlockDefinition
from ...spec.layer_types.spellings import find_spelling, type_key
from ...spec.parsing.document import parse_yaml
from ...spec.parsing.hints import lookalike_hint
from ...spec.parsing.items import Scalar
from .. import ModelFile
from .torch_modules import TORCH_PARAMETERS

_BLOCK_START = re.compile(r"^(?=  \w)", re.MULTILINE)
_CAPITALISED_WORD = re.compile(r"\b[A-Z]\w+")
_MODULES_WITHOUT_BLOCK = ("Concat", *TORCH_PARAMETERS)
_UNSUPPORTED_MODULES = (
    "AIFI C2fAttn C3TR Conv2 ImagePoolingAttn Index LRPCHead RepConv RepVGGDW RTDETRDecoder TorchVision"
    " WorldDetect YOLOEDetect YOLOESegment YOLOESegment26"
).split()


class ModuleBlocks:
    """The compiled blocks for one table, whose rows name `modules`."""

    def __init__(self, file: ModelFile, modules: Collection[str]) -> None:
        library = SpecLibrary(file.files)
        for path in file.blocks:
            library.load(parse_yaml(file.files.read(path), library.errors.append), path)
        self.custom_files = list(library.spec_files)

        wanted = {"Conv", *modules}  # a file of blocks may not be empty
        for custom_file in self.custom_files:
            wanted.update(re.findall(r"\w+", custom_file.root.file.text))
        source = _builtin_source(wanted, replaced=library.blocks)
        builtin_file = library.load(parse_yaml(source, library.errors.append), None)
        library.compile()
        for block in library.blocks_of(builtin_file):
            block.label = block.as_written = _module_name(block.label)

        self.errors = library.errors
        self.paths = [Path(path) for path in library.paths if path]
        self._library = library

    def find(self, module: Scalar) -> BlockDefinition | None:
        """Finds a module's block. None for a module that needs none."""
        name = module.text
        for key in _block_keys(name):
            block = self._library.blocks.get(key)
            # Keys ignore letter case, but the package does not.
            if block and (not is_builtin(block) or name in _builtin_modules()):
                return block
        if name in _MODULES_WITHOUT_BLOCK:
            return None
        raise self._unknown_module_error(module)

    def _unknown_module_error(self, module: Scalar) -> SourceError:
        name = module.text
        known = [*_MODULES_WITHOUT_BLOCK, *_builtin_modules()]
        if meant := _right_spelling(name, known):
            message = f"Ultralytics has no module {quoted(name)}"
            if meant.lower() == name.lower():
                message += ": letter case matters"
            return SourceError(Code.UNKNOWN_TYPE, message, f"write {meant}", module)

        hint = f"define it as the block {quoted(_block_name(name))} in a spec, and pass that with --blocks FILE"
        # PyTorch has many more modules than these, and their names all start alike, so a guess would mislead.
        if name in _UNSUPPORTED_MODULES or name.startswith(("torchvision.", "nn.")):
            message = f"cnncalc cannot count the module {quoted(name)}"
            return SourceError(Code.UNSUPPORTED, message, lookalike_hint(name) or hint, module)
        for custom_file in self.custom_files:
            known += [block.label for block in self._library.blocks_of(custom_file)]
        if guess := did_you_mean(name, known):
            hint = f"{guess} If not, {hint}"
        message = f"there is no module {quoted(name)}"
        return SourceError(Code.UNKNOWN_TYPE, message, lookalike_hint(name) or hint, module)


def is_builtin(block: BlockDefinition) -> bool:
    return block.at.file.is_internal


def _right_spelling(name: str, known: Iterable[str]) -> str | None:
    """Finds the module that a name would be, but for its letter case, a "torch." before it or a "Module" after it."""
    key = _block_keys(name.removeprefix("torch."))[0]
    for module in known:
        if key in _block_keys(module):
            return module
    return None


# A block's name may have no dot, and may not be that of a layer type. So nn.X is nn_X, and Conv is ConvModule.


def _block_name(module: str) -> str:
    name = module.replace(".", "_")
    if find_spelling(name):
        return f"{name}Module"
    return name


def _block_keys(module: str) -> tuple[str, str]:
    """Lists the keys under which a library may have a module's block."""
    key = type_key(module.replace(".", "_"))
    return key, f"{key}module"


def _module_name(block_name: str) -> str:
    return block_name.removesuffix("Module").removesuffix("Part").replace("nn_", "nn.")


@cache
def _builtin_modules() -> list[str]:
    """Lists the modules that a row may name."""
    _header, block_texts = _split_builtin_file()
    return [_module_name(name) for name in block_texts if not name.endswith("Part")]


@cache
def _split_builtin_file() -> tuple[str, dict[str, str]]:
    """Splits modules.yaml into what stands before its blocks, and the text of each block by its name."""
    header, *texts = _BLOCK_START.split(Files().read(Path(__file__).with_name("modules.yaml")).text)
    return header, {re.split(r"[(:]", text.lstrip(), maxsplit=1)[0]: text for text in texts}


def _builtin_source(modules: Iterable[str], replaced: Collection[str]) -> SourceFile:
    """Makes a spec of the built-in blocks that some modules need, but for those with the keys in `replaced`.

    A table uses few of the blocks, and compiling them all would take longer than building it.
    """
    header, block_texts = _split_builtin_file()
    remaining = {type_key(name): text for name, text in block_texts.items() if type_key(name) not in replaced}
    pending_keys: list[str] = []
    for module in modules:
        pending_keys += _block_keys(module)
    texts = []
    while pending_keys:
        if text := remaining.pop(pending_keys.pop(), None):
            texts.append(text)
            pending_keys += map(type_key, _CAPITALISED_WORD.findall(text))
    return SourceFile("built-in:ultralytics", header + "".join(texts), is_internal=True)
