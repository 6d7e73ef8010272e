"""Reads Keras's `.keras` archives and `to_json()` files, without Keras.

Parsing:
- `archive`: gets the JSON out of a `.keras` file
- `document`: the layers that the JSON lists; `locations` finds them in its text
- `graph`: a model as calls of layers in running order; `nesting` walks their arguments

Building:
- `blueprint` and `inputs`: the start and the end of a build
- `runner`: runs a model's calls, each by the rule for its layer
- `call` and `config`: one call and its options, as a rule sees them
- `builder`: shares and freezes weights, and guards the batch axis
- `rules`: what each of Keras's layers and operations is, in terms of the tensor operators
- `layer_types`: the layers that only Keras has
"""

from .. import ModelFile
from .archive import read_archive
from .blueprint import KerasBlueprint
from .document import KerasDocument


def read(file: ModelFile) -> KerasBlueprint:
    if file.path.suffix.lower() == ".keras":
        return KerasBlueprint(KerasDocument(read_archive(file.path, file.files), is_archived=True))
    return KerasBlueprint(KerasDocument(file.read()))
