"""Works out the shape of the images that a torchvision data set gives, after its transforms."""

from functools import partial
from typing import NamedTuple

from ...evaluator.values import Class, Instance, Keywords, Unknown, Value
from ..calls import call_function, table_function
from ..context import InputClue, TorchContext

_DIGITS = (1, 28, 28)
_SMALL_PHOTOS = (3, 32, 32)


class ImageShape(NamedTuple):
    """The sizes of an image, each None where it varies or is not known."""

    channels: int | None = None
    height: int | None = None
    width: int | None = None


_DATASETS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("MNIST", "FashionMNIST", "KMNIST", "EMNIST", "QMNIST"), _DIGITS),
    **dict.fromkeys(("CIFAR10", "CIFAR100", "SVHN"), _SMALL_PHOTOS),
    **dict.fromkeys(("ImageFolder", "ImageNet", "Flowers102", "Food101", "OxfordIIITPet", "LSUN"), (3,)),
    "STL10": (3, 96, 96),
    "CelebA": (3, 218, 178),
}
_SHAPE_KEEPING = (
    "ToTensor PILToTensor ToImage ToDtype ConvertImageDtype Normalize RandomHorizontalFlip RandomVerticalFlip "
    "ColorJitter RandomAffine RandomPerspective RandomGrayscale RandomErasing GaussianBlur AutoAugment RandAugment "
    "TrivialAugmentWide RandomRotation"
).split()
_CROPS = ("CenterCrop", "RandomCrop", "RandomResizedCrop")
# Of those that a forward pass may use.
_FUNCTIONS = {"CenterCrop": "center_crop", "Resize": "resize", "Normalize": "normalize"}
_TRANSFORMS = (*_SHAPE_KEEPING, *_CROPS, "Resize", "Grayscale", "Compose")


def _transformed(image: ImageShape, transform: Value) -> ImageShape:
    """Gives what is known of an image after a transform."""
    if not isinstance(transform, Instance) or transform.cls.name not in _TRANSFORMS or transform.cls.at:
        return ImageShape()
    name = transform.cls.name
    args, kwargs = transform.state
    first_argument = next(iter((*args, *kwargs.values())), None)
    if name in _SHAPE_KEEPING:
        return ImageShape(image.channels) if "expand" in kwargs else image
    if name == "Compose":
        if not isinstance(first_argument, list):
            return ImageShape()
        for step in first_argument:
            image = _transformed(image, step)
        return image
    if name == "Grayscale":
        return image._replace(channels=_number(1 if first_argument is None else first_argument))
    return _resized(image, args[0] if args else kwargs.get("size"), keeps_proportions=name == "Resize")


def _resized(image: ImageShape, size: Value, keeps_proportions: bool) -> ImageShape:
    if isinstance(size, list | tuple) and len(size) == 2:
        return ImageShape(image.channels, *map(_number, size))
    if keeps_proportions and (image.height is None or image.height != image.width):
        return ImageShape(image.channels)
    return ImageShape(image.channels, _number(size), _number(size))


def _number(value: Value) -> int | None:
    return value if type(value) is int else None


def _make_transform(cls: Class, context: TorchContext, /, *args: Value, **kwargs: Value) -> Instance:
    return Instance(cls, ([context.runtime.changes.current(value) for value in args], kwargs))


def _unknown_data(context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    return context.run_time_value("it comes from the data")


def _apply_transform(context: TorchContext, transform: Instance, /, *images: Value) -> Value:
    function = _FUNCTIONS.get(transform.cls.name)
    if function is None or not context.runtime.is_inside_object:
        return _unknown_data(context)
    args, kwargs = transform.state
    options = dict(kwargs)
    if "size" in options:  # for which the functions have other names
        args = [*args, options.pop("size")]
    return call_function(context, f"transforms.{function}", *images, *args, **options)


def transform_functions(context: TorchContext) -> Keywords:
    return context.builtins({name: table_function(f"transforms.{name}") for name in _FUNCTIONS.values()})


def transform_classes(context: TorchContext) -> Keywords:
    methods = context.methods(
        {**dict.fromkeys(("__call__", "forward"), _apply_transform), "__getattr__": _unknown_data}
    )
    classes = {name: Class(name, attributes=methods) for name in _TRANSFORMS}
    for name, cls in classes.items():
        cls.convert = context.builtin(partial(_make_transform, cls), name)
    return dict(classes)


def _load_dataset(name: str, context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    transform = kwargs.get("transform", args[1] if name == "ImageFolder" and len(args) > 1 else None)
    image = _transformed(ImageShape(*_DATASETS[name]), transform)
    sizes = tuple(size for size in image if size is not None)
    shapes = (sizes,) if len(sizes) == len(image) and "loader" not in kwargs else None
    if transform is not None:
        context.input_clues.append(InputClue(None, shapes, f"the {name} data set", context.runtime.at))
    return _unknown_data(context).but(is_batch=transform is not None)


def has_transform_in_doubt(context: TorchContext) -> bool:
    """Whether a transform has gone where it is not followed, as in `dataset.transform = ...`."""
    values = [value for doubt in context.runtime.changes.doubts.values() for value in doubt.aliases]
    return any(isinstance(value, Instance) and value.cls.name in _TRANSFORMS for value in values)


def dataset_functions(context: TorchContext) -> Keywords:
    return context.builtins({name: partial(_load_dataset, name) for name in _DATASETS})
