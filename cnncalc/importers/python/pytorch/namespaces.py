"""The members of `torch` and of its modules."""

import math
from collections.abc import Callable
from functools import partial

from ....core.dtypes import DEFAULT_DTYPE
from ..evaluator.library import records
from ..evaluator.operations import known_now
from ..evaluator.values import MISSING, Class, Instance, Keywords, Module, StaticMethod, Value
from .arrays import as_tensor, from_numpy
from .calls import backward_pass, call_function, table_function, uncounted_loss
from .context import TableFunction, TorchContext, itself, passed_over, without_gpu
from .device_class import make_device_class
from .examples import EXAMPLE_FUNCTIONS
from .functions import FUNCTIONS
from .gradient_modes import checkpoint_members, mode_class, mode_members
from .libraries.distributions import distribution_members
from .nn import MODULE_CLASSES, find_module_class
from .nn.module_class import make_module_class
from .nn.utilities import GRADIENT_CLIPS, INITIALIZERS, WEIGHT_NORMS
from .size_class import make_size_class
from .tensor_class import CASTS, TENSOR_TYPES, add_tensor_classes, typed_tensor_class
from .tensor_state import is_tensor

_DTYPES = {
    **{name: dtype for name, dtype in CASTS.items() if name not in ("char", "byte")},
    **{dtype: dtype for dtype in CASTS.values()},
}
# Modules whose functions never change a model's structure.
_DATA_MODULES = tuple(
    f"torch.{name}"
    for name in "optim utils.data utils.tensorboard utils.model_zoo backends cuda amp distributed multiprocessing "
    "profiler random mps accelerator xpu version onnx distributions distributions.normal autograd nn.init".split()
)
_PASSED_OVER_FUNCTIONS = (
    "save manual_seed seed initial_seed set_num_threads get_num_threads set_printoptions set_float32_matmul_precision "
    "use_deterministic_algorithms Generator multinomial equal allclose _assert get_rng_state set_rng_state"
).split()
# The bits of the fraction, and the largest exponent.
_FLOAT_FORMATS = {"float16": (10, 15), "bfloat16": (7, 127), "float32": (23, 127), "float64": (52, 1023)}
_CLASSES_OF_OTHER_LIBRARIES = ("Rearrange", "Reduce", "DropPath", "QuantStub", "DeQuantStub")
_MEMORY_FORMATS = ("channels_last", "contiguous_format", "preserve_format")


def add_basic_classes(context: TorchContext) -> None:
    """Makes the classes that every evaluation needs."""
    classes = context.classes
    classes["dtype"] = Class("dtype", unlisted=None)
    classes["device"] = make_device_class(context)
    classes["Size"] = make_size_class(context)
    classes["Module"] = make_module_class(context)
    classes["ValuesAndIndices"] = records.namedtuple(context.runtime, "ValuesAndIndices", "values indices")
    add_tensor_classes(context)


def _constant_functions(context: TorchContext, names: str, value: Value) -> Keywords:
    """Makes functions that always give one value. Their names have spaces between them."""
    return context.builtins(dict.fromkeys(names.split(), lambda context, /, *args, **kwargs: value))


def _find_function(prefix: str, context: TorchContext, name: str) -> Value:
    """Gives one of `FUNCTIONS`, or its variant that works in place, or else MISSING."""
    if prefix + name.removesuffix("_") not in FUNCTIONS:
        return MISSING
    return context.builtin(table_function(prefix + name), name)


def _find_in_torch(context: TorchContext, name: str) -> Value:
    if name in _DTYPES:
        return context.dtype(_DTYPES[name])
    if name in TENSOR_TYPES:
        return typed_tensor_class(context, name)
    if name in _MEMORY_FORMATS:
        return name
    return _find_function("", context, name)


def _find_in_functional(context: TorchContext, name: str) -> Value:
    function = _find_function("F.", context, name)
    if function is MISSING and name.endswith(("_loss", "entropy", "kl_div")):
        return context.builtin(partial(uncounted_loss, f"{name}()"), name)
    return function


def _find_in_nn(context: TorchContext, name: str) -> Value:
    if name in ("Module", "Parameter") or (name in MODULE_CLASSES and name not in _CLASSES_OF_OTHER_LIBRARIES):
        return find_module_class(context, name)
    return MISSING


def _load(context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for `torch.load`. In a constructor, that may give a part of the model."""
    return context.run_time_value("it is loaded from a file").but(is_data=not context.runtime.is_inside_object)


def _function_class(context: TorchContext) -> Class:
    """Makes `torch.autograd.Function`, of which only the forward pass matters."""

    def apply(context: TorchContext, cls: Class, /, *args: Value) -> Value:
        if "setup_context" not in cls.attributes:
            args = (Instance(saver), *args)
        return context.runtime.call_method(cls, "forward", *args)

    names = ("save_for_backward", "mark_dirty", "mark_non_differentiable")
    saver = Class("FunctionCtx", attributes=context.methods(dict.fromkeys(names, passed_over)), unlisted=None)
    return Class("Function", attributes={"apply": StaticMethod(context.builtin(apply, "apply"), takes_class=True)})


def _autograd(context: TorchContext) -> Keywords:
    functions = context.builtins({"Variable": _variable, "grad": backward_pass, "backward": backward_pass})
    return {**functions, "Function": _function_class(context)}


def _variable(context: TorchContext, data: Value, /, *args: Value, **kwargs: Value) -> Value:
    return call_function(context, "Tensor.alias", data)


def as_tuple(length: int, context: TorchContext, value: Value) -> Value:
    """Repeats a value that is no sequence, as `_pair` does."""
    return tuple(value) if isinstance(known_now(context.runtime, value), list | tuple) else (value,) * length


def _is_tensor(context: TorchContext, value: Value) -> bool:
    return is_tensor(known_now(context.runtime, value))


def _call_method(name: str, context: TorchContext, input: Value) -> Value:
    return context.runtime.call_method(input, name)


def _default_dtype(context: TorchContext) -> Instance:
    return context.dtype(DEFAULT_DTYPE)


def _limits_of(context: TorchContext, dtype: Value = None) -> Instance:
    """Stands for `torch.finfo`."""
    name = DEFAULT_DTYPE if dtype is None else known_now(context.runtime, dtype).state
    fraction_bits, largest_exponent = _FLOAT_FORMATS[name]
    eps = 2.0**-fraction_bits
    largest = (2 - eps) * 2.0**largest_exponent
    limits = {"eps": eps, "max": largest, "min": -largest, "tiny": 2.0 ** (1 - largest_exponent)}
    return Instance(Class("finfo", attributes=limits, unlisted=None))


def _torch(context: TorchContext) -> Keywords:
    functions: dict[str, TableFunction] = {
        "load": _load,
        "compile": itself,
        "is_tensor": _is_tensor,
        "numel": partial(_call_method, "numel"),
        "is_floating_point": partial(_call_method, "is_floating_point"),
        "get_default_dtype": _default_dtype,
        "from_numpy": from_numpy,
        "as_tensor": as_tensor,
        "finfo": _limits_of,
    }
    functions.update(dict.fromkeys(_PASSED_OVER_FUNCTIONS, passed_over))
    return {
        **context.builtins(functions),
        **{name: context.classes[name] for name in ("Tensor", "Size", "device", "dtype")},
        **mode_members(context),
        **_constant_functions(context, "is_autocast_enabled", False),
        "pi": math.pi,
        "inf": math.inf,
    }


def _cuda(context: TorchContext) -> Keywords:
    """Gives `torch.cuda` as it is on a machine without a GPU."""
    return {
        **context.builtins({"is_available": partial(without_gpu, False), "device_count": partial(without_gpu, 0)}),
        **{name: typed_tensor_class(context, name, is_on_gpu=True) for name in TENSOR_TYPES},
    }


def _absent_device(context: TorchContext) -> Keywords:
    return context.builtins(dict.fromkeys(("is_available", "is_built"), partial(without_gpu, False)))


def _jit(context: TorchContext) -> Keywords:
    decorators = dict.fromkeys(("script", "script_method", "export", "unused", "_overload_method"), itself)
    functions: dict[str, TableFunction] = {
        "ignore": lambda context, function=None, **options: function or context.builtin(itself, "ignore"),
        "annotate": lambda context, annotation, value: value,
        "save": passed_over,
    }
    return {
        **context.builtins(decorators),
        **context.builtins(functions),
        **_constant_functions(context, "is_scripting is_tracing", False),
        "ScriptModule": context.classes["Module"],
    }


def _nn_utilities(context: TorchContext) -> Keywords:
    members = context.builtins(WEIGHT_NORMS | GRADIENT_CLIPS)
    for name in WEIGHT_NORMS:  # each also stands for the file of its name, which code may import it from
        members[name].attributes[name] = members[name]
    return members


def _quantization_stubs(context: TorchContext) -> Keywords:
    return {name: find_module_class(context, name) for name in ("QuantStub", "DeQuantStub")}


def _tuple_makers(context: TorchContext) -> Keywords:
    names = ("_single", "_pair", "_triple", "_quadruple")
    return context.builtins({name: partial(as_tuple, length) for length, name in enumerate(names, 1)})


_MEMBERS: dict[str, Callable[[TorchContext], Keywords]] = {
    "torch": _torch,
    "torch.cuda": _cuda,
    **dict.fromkeys(("torch.backends.mps", "torch.mps", "torch.accelerator", "torch.xpu"), _absent_device),
    "torch.amp": lambda context: {"autocast": mode_class(context, "autocast")},
    "torch.cuda.amp": lambda context: {"autocast": mode_class(context, "autocast")},
    "torch.jit": _jit,
    "torch.fx": lambda context: context.builtins({"wrap": itself}),
    "torch.hub": lambda context: context.builtins({"load_state_dict_from_url": passed_over}),
    **dict.fromkeys(("torch.autograd", "torch.autograd.variable", "torch.autograd.function"), _autograd),
    "torch.utils": lambda context: {},
    "torch.ops": lambda context: {},
    "torch.utils.checkpoint": checkpoint_members,
    "torch.nn.attention": lambda context: {"sdpa_kernel": mode_class(context, "sdpa_kernel")},
    "torch.nn.init": lambda context: context.builtins(INITIALIZERS),
    "torch.nn.utils": _nn_utilities,
    **dict.fromkeys(("torch.distributions", "torch.distributions.normal"), distribution_members),
    **dict.fromkeys(("torch.quantization", "torch.ao.quantization"), _quantization_stubs),
    "torch.ao": lambda context: {},
    "torch.nn.utils.parametrizations": lambda context: context.builtins(WEIGHT_NORMS),
    "torch.nn.modules.utils": _tuple_makers,
}
_NN_FILES = (
    "activation batchnorm container conv dropout flatten instancenorm linear loss module normalization padding "
    "pooling rnn transformer upsampling"
)
_FINDERS: dict[str, Callable[[TorchContext, str], Value]] = {
    "torch": _find_in_torch,
    "torch.ops.torchvision": partial(_find_function, "torchvision."),
    "torch.linalg": partial(_find_function, "linalg."),
    "torch.nn.functional": _find_in_functional,
    **dict.fromkeys(("torch.nn", "torch.nn.modules", "torch.nn.parallel", "torch.nn.parameter"), _find_in_nn),
    **dict.fromkeys([f"torch.nn.modules.{name}" for name in _NN_FILES.split()], _find_in_nn),
}


def torch_module(context: TorchContext, name: str) -> Module | None:
    """Makes the table for `torch` or one of its modules."""
    is_data = name in _DATA_MODULES
    if name not in _MEMBERS and name not in _FINDERS and not is_data:
        return None
    module = Module(name, context.builtins(EXAMPLE_FUNCTIONS.get(name, {})), is_data=is_data)
    if name in _MEMBERS:
        module.attributes.update(_MEMBERS[name](context))
    if name in _FINDERS:
        module.find_member = partial(_FINDERS[name], context)
    return module
