"""Stands for `argparse`. An option has its default, or the value that `--set` gives it."""

from collections.abc import Sequence

from ..operations import items_of
from ..runtime import Runtime, ignore
from ..values import Class, Instance, Keywords, Method, Unknown, Value, known
from .builtins import exit_program
from .records import namespace_class

_FLAG_DEFAULTS = {"store_true": False, "store_false": True}


class ParserOption:
    """One `add_argument`."""

    def __init__(
        self, default: Value, convert: Value = None, takes_list: bool = False, flags: Sequence[str] = ()
    ) -> None:
        self.flags = flags  # none, if it comes from `set_defaults` alone
        self.default = default
        self.convert = convert
        self.takes_list = takes_list

    def value(self, runtime: Runtime, name: str) -> Value:
        value = runtime.setting(name, self.default)
        if self.takes_list and name in runtime.settings:
            return list(value) if isinstance(value, list | tuple) else [value]
        is_set_as_text = name in runtime.settings and self.convert is runtime.types[str]
        if is_set_as_text or (isinstance(value, str) and self.convert is not None):
            return runtime.call(self.convert, (value,))
        return value


def _create(runtime: Runtime, parser: Instance, /, *args: Value, parents: Value = (), **kwargs: Value) -> None:
    if "argument_default" in kwargs:
        raise runtime.cannot_follow("cnncalc does not follow argument_default")
    parser.state = {}
    for parent in items_of(runtime, parents):
        parser.state.update(known(parent).state)


def _add_argument(runtime: Runtime, parser: Instance, /, *flags: str, **options: Value) -> None:
    long_flags = [flag for flag in known(flags) if flag.startswith("--")]
    name = options.get("dest") or (long_flags or flags)[0].lstrip("-").replace("-", "_")
    action = options.get("action")
    default = options.get("default", _FLAG_DEFAULTS.get(action) if isinstance(action, str) else None)
    count = options.get("nargs")
    is_positional = not flags[0].startswith("-") and count not in ("?", "*")
    if is_positional or options.get("required"):
        default = Unknown(f"the option {flags[-1]} has no default", runtime.at, is_data=True, setting=name)
    runtime.changes.changing(parser)
    option = ParserOption(default, options.get("type"), count not in (None, "?"), flags)
    earlier = parser.state.get(name)
    if earlier and not earlier.flags and "default" not in options:
        option.default = earlier.default
    # Of two options for one variable, the first gives the default, unless the second takes its place.
    if not earlier or set(earlier.flags) <= set(flags):
        parser.state[name] = option


def _set_defaults(runtime: Runtime, parser: Instance, /, **defaults: Value) -> None:
    runtime.changes.changing(parser)
    for name, default in defaults.items():
        parser.state.setdefault(name, ParserOption(default)).default = default


def _parse(runtime: Runtime, parser: Instance, args: Value = None) -> Instance:
    """Gives the options. `args` that come from the command line are taken to be empty."""
    if not isinstance(args, Unknown) and args:
        raise runtime.cannot_follow("cnncalc does not follow parse_args() of a list of arguments")
    command_line = runtime.changes.current(runtime.process.system_attributes.get("argv", []))
    if not isinstance(command_line, list) or command_line[1:]:
        raise runtime.cannot_follow("cnncalc does not follow the options that the code puts in sys.argv")
    namespace = Instance(namespace_class("Namespace"))
    namespace.attributes.update({name: option.value(runtime, name) for name, option in parser.state.items()})
    return namespace


def _same_parser(runtime: Runtime, parser: Instance, /, *args: Value, **kwargs: Value) -> Instance:
    return parser


def argparse_members() -> Keywords:
    methods: Keywords = {
        "__init__": _create,
        "add_argument": _add_argument,
        "add_argument_group": _same_parser,
        "add_mutually_exclusive_group": _same_parser,
        "set_defaults": _set_defaults,
        "parse_args": _parse,
        "parse_known_args": lambda runtime, parser, args=None: (_parse(runtime, parser, args), []),
        "print_help": ignore,
        "error": lambda runtime, parser, message: exit_program(runtime, message),
    }
    members = {name: Method(function, name) for name, function in methods.items()}
    parser = Class("ArgumentParser", attributes=members, unlisted=None)
    return {"ArgumentParser": parser, "Namespace": namespace_class("Namespace")}
