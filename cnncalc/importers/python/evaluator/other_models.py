"""Notices the models that a script uses, and that cnncalc cannot see into."""

import ast
import re

from ....core.spans import Span
from .values import Unknown, Value

# What gives a whole model, and what gives whatever a file holds, which is more often weights or data.
_MODEL_LOADER = re.compile(
    r"(load_model|model_from_json|model_from_yaml|load_from_checkpoint|load_learner|(jit|hub|saved_model)\.load"
    r"|from_pretrained|from_preset)$"
)
_LOADER_OF_NO_MODEL = re.compile("Tokenizer|Processor|Preprocessor|Extractor|Config|Embedding|Scheduler")
_FILE_LOADERS = ("torch.load", "pickle.load", "joblib.load", "dill.load")
_LOADER_NAMES = ("load", "load_from_checkpoint", "from_pretrained")  # of those that a table or a user's class may have
_TRAINING_METHODS = ("parameters", "compile")
_MODEL_METHODS = (*_TRAINING_METHODS, "eval", "train", "fit", "predict", "evaluate", "summary", "forward", "layers")


class UnreadModels:
    """The unknown values that a script treats as models, and the places where it loads one."""

    def __init__(self) -> None:
        self.unknown: list[Unknown] = []
        self.loads: list[Span | None] = []
        self.possible_loads: list[Span] = []  # of files whose content is not seen to be a model

    def note_attribute(self, owner: Unknown, name: str) -> None:
        if owner.is_loaded and name in _MODEL_METHODS:
            self.loads.append(owner.at)
        elif not owner.is_data and not owner.path and name in (*_TRAINING_METHODS, "eval"):
            self.unknown.append(owner)

    def note_call(self, node: ast.Call, callee: Value, result: Unknown, at: Span) -> Unknown:
        """Is told of a library's call whose result is unknown. Gives that result, marked if it is loaded."""
        path = ""
        if isinstance(callee, Unknown):
            path = callee.path
            if callee.is_loaded and isinstance(node.func, ast.Name):
                self.loads.append(callee.at)
        if isinstance(node.func, ast.Attribute) and node.func.attr in _LOADER_NAMES:
            path = path or ast.unparse(node.func)
        if _MODEL_LOADER.search(path) and not _LOADER_OF_NO_MODEL.search(path):
            self.loads.append(at)
            return result.but(is_of_saved_model=True, setting=None)
        if path not in _FILE_LOADERS:
            return result
        self.possible_loads.append(at)
        return result.but(is_loaded=True)
