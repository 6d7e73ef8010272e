"""Reads and sets the attributes of values."""

from collections.abc import Sequence

from .configurations import unknown_attribute
from .state import EvaluationState
from .values import (
    MISSING,
    BoundMethod,
    Builtin,
    Class,
    Instance,
    Keywords,
    Method,
    Module,
    Object,
    Property,
    PythonFunction,
    Raised,
    StaticMethod,
    Super,
    Undecided,
    Unknown,
    Value,
    WithAttributes,
)

METHODS = (PythonFunction, Method)  # what gets the instance through which it is called
_DEFAULTS = frozenset({"__defaults__", "__kwdefaults__"})


class AttributeAccess(EvaluationState):
    """The part of `Runtime` that deals with attributes."""

    def call(self, callee: Value, args: Sequence[Value] = (), kwargs: Keywords | None = None) -> Value:
        raise NotImplementedError

    def call_member(self, member: Value, instance: Instance, args: Sequence[Value], kwargs: Keywords) -> Value:
        raise NotImplementedError

    def class_of(self, value: Value) -> Class | None:
        if isinstance(value, Instance):
            return value.cls
        if isinstance(value, WithAttributes):
            return value.instance.cls
        return self.types.get(value.__class__)  # which an open size gives as `int`

    def get_attribute(self, owner: Value, name: str) -> Value:
        value = self.find_attribute(owner, name)
        if value is MISSING:
            cls = owner if isinstance(owner, Class) else self.class_of(owner)
            raise Raised("AttributeError", f"'{cls.name if cls else 'object'}' has no attribute '{name}'", self.at)
        return value

    def find_attribute(self, owner: Value, name: str) -> Value:
        """Reads an attribute, or gives MISSING where Python would raise an `AttributeError`."""
        doubts = self.changes.doubts
        if doubts:
            owner = doubts.get(id(owner), owner)
        if name in _DEFAULTS:
            self._forget_defaults(owner)
        if isinstance(owner, Instance):
            value = self._instance_attribute(owner, name)
            if name in self.attribute_wrappers:
                value = self.attribute_wrappers[name](owner, value)
        elif isinstance(owner, Unknown):
            if not self.is_inside_object:
                self.other_models.note_attribute(owner, name)
            value = owner.but(path=f"{owner.path}.{name}", at=self.at) if owner.path else unknown_attribute(owner, name)
        elif isinstance(owner, Module):
            value = self._module_member(owner, name)
        elif isinstance(owner, Class):
            value = owner.name if name == "__name__" else self._class_attribute(owner, None, name)
        elif isinstance(owner, Super):
            value = self._inherited_attribute(owner, name)
        elif isinstance(owner, Object) and name in owner.attributes:
            value = owner.attributes[name]
        elif type(owner) in self.types:
            value = self._class_attribute(self.types[type(owner)], owner, name)
            if value is MISSING and type(owner) is dict:
                value = self.configurations.attribute_of_dict(owner, name, self.at)
        elif isinstance(owner, WithAttributes):
            value = owner.instance.attributes.get(name, MISSING)
            if value is MISSING:
                value = self._class_attribute(owner.instance.cls, owner, name)
        else:
            value = self._unlisted(owner, name)
        return doubts.get(id(value), value) if doubts else value

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, Unknown):
            owner.is_batch = owner.is_batch and name == "requires_grad"
            self.changes.doubt_all([owner], owner)
            if isinstance(value, Instance):  # such as a new head, which is no model of its own
                self.changes.doubt(value, owner)
            return
        if isinstance(owner, WithAttributes):
            owner = owner.instance
        if not isinstance(owner, Object):
            raise Raised("AttributeError", f"cannot set '{name}' on a {type(owner).__name__}", self.at)
        if name in _DEFAULTS:
            self._forget_defaults(owner)
        if name == "__class__":
            raise Undecided(self.unknown("cnncalc does not follow a change of an object's class"))
        if isinstance(owner, Instance):
            descriptor = owner.cls.find(name)
            if isinstance(descriptor, Property) and descriptor.setter is not None:
                self.call(descriptor.setter, (owner, value))
                return
            hook = owner.cls.find("__setattr__")
            if hook is not MISSING:
                self.call_member(hook, owner, (name, value), {})
                return
        self.changes.store(owner, name, value)

    def _forget_defaults(self, function: Value) -> None:
        """Makes a function's defaults unknown, since the code has got hold of them."""
        if isinstance(function, BoundMethod):
            function = function.function
        if isinstance(function, PythonFunction):
            cause = self.unknown(f"the defaults of {function.name}() may be changed here")
            self.changes.doubt_all(function.defaults.values(), cause)
            function.defaults.update(dict.fromkeys(function.defaults, cause))

    def _instance_attribute(self, instance: Instance, name: str) -> Value:
        member = instance.cls.find(name)
        if name in instance.attributes and not isinstance(member, Property):
            return instance.attributes[name]
        if member is not MISSING:
            return self._bind(member, instance, instance.cls)
        if name == "__class__":
            return instance.cls
        if name == "__dict__":
            return self.call(self.types[Instance].convert, (instance,))
        hook = instance.cls.find("__getattr__")
        if hook is not MISSING:
            try:
                value = self.call_member(hook, instance, (name,), {})
            except Raised as error:
                if error.type_name != "AttributeError":
                    raise
            else:
                if value is not MISSING:
                    return value
        return self._unlisted(instance, name) if instance.cls.may_have(name) else MISSING

    def _class_attribute(self, cls: Class, receiver: Value, name: str) -> Value:
        member = cls.find(name)
        if member is not MISSING:
            return self._bind(member, receiver, cls)
        if cls.may_have(name) or name.startswith("__"):
            return self._unlisted(cls if receiver is None else receiver, name)
        return MISSING

    def _inherited_attribute(self, parent: Super, name: str) -> Value:
        receiver = parent.receiver
        cls = receiver if isinstance(receiver, Class) else self.class_of(receiver)
        if cls is None:
            return self._unlisted(receiver, name)
        if parent.cls not in cls.mro:
            # A table's classes lack some of their real bases, and a base that is not followed may have any.
            if parent.cls.at is None or any(base.unknown_base is not None for base in cls.mro):
                return self._unlisted(receiver, name)
            text = f"super() is given the class {parent.cls.name}, which is not {cls.name} or a base of it"
            raise Raised("TypeError", text, self.at)
        member = cls.find_after(parent.cls, name)
        if member is not MISSING:
            return self._bind(member, receiver, cls)
        if name == "__init__":
            return Builtin(lambda runtime, /, *args, **kwargs: None, "__init__")
        if name == "__setattr__":
            return BoundMethod(Method(_store_attribute), receiver)
        return self._unlisted(receiver, name)

    def _module_member(self, module: Module, name: str) -> Value:
        value = module.attributes.get(name, MISSING)
        if value is MISSING and module.find_member:
            value = module.find_member(name)
        if value is MISSING:
            path = f"{module.name}.{name}"
            return self.unknown(f"cnncalc does not know {path}", is_data=module.is_data).but(path=path)
        return value

    def _bind(self, member: Value, receiver: Value, cls: Class) -> Value:
        """Gives a class's attribute as it is seen through an instance, or through the class if that is None."""
        if receiver is not None and isinstance(member, METHODS):
            return BoundMethod(member, receiver)
        if isinstance(member, StaticMethod):
            return BoundMethod(member.function, cls) if member.takes_class else member.function
        if receiver is None:
            return member
        if isinstance(member, Property):
            return self.call(member.getter, (receiver,))
        if isinstance(member, Unknown):
            return member.but(aliases=(*member.aliases, receiver))
        return member

    def _unlisted(self, owner: Value, name: str) -> Unknown:
        cls = owner if isinstance(owner, Class) else self.class_of(owner)
        path = f"{cls.name}.{name}" if cls else name
        return self.unknown(f"cnncalc does not know {path}", aliases=(owner,)).but(path=path)


def _store_attribute(runtime: AttributeAccess, instance: Instance, name: str, value: Value) -> None:
    runtime.changes.store(instance, name, value)
