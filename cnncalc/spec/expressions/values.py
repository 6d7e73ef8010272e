from .arithmetic import format_value as format_value
from .scope import BareWord as BareWord
from .scope import Value as Value
from .scope import ValueList as ValueList
