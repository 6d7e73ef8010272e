"""The classes of `torch.nn`. Each is made when the code first asks for it.

- `members` walks a module's children and weights, `calling` calls it, and `module_class` is `nn.Module`.
- `table` holds the other classes. `containers` and `stateless` fill it in, and so do `convolutions`, `linear`, `norms`,
  `recurrent`, `attention` and `transformers`, with the help of `weights` and `known_layers`.
- `utilities` has `nn.init` and `nn.utils`.
"""

from . import attention, containers, convolutions, linear, norms, recurrent, stateless, transformers
from .table import MODULE_CLASSES, find_module_class

__all__ = [
    "MODULE_CLASSES",
    "attention",
    "containers",
    "convolutions",
    "find_module_class",
    "linear",
    "norms",
    "recurrent",
    "stateless",
    "transformers",
]
