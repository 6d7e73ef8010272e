"""The evaluator gives what Python gives."""

import pytest
from support.evaluating import result_of

PROGRAMS = [
    # Generators are lazy.
    "n = 1\ng = (n for _ in 'ab')\nn = 2\nresult = list(g)",
    "result = 1\nfor i, x in enumerate(result for _ in 'abc'):\n result += x",
    "result = []\nany(result.append(n) or n > 1 for n in range(5))\nall(result.append(n) for n in (7, 8))",
    "result = [1]\nunused = (result.pop() for _ in 'a'), map(result.append, [2])",
    "result = next(8 // n for n in (2, 0))",
    "xs = [1]\ng = (x * 2 for x in xs)\nxs.append(2)\nresult = list(g)",
    "g = iter([1, 2, 3])\nresult = 1 in g, list(zip(g, g)), list(g)",
    "def f():\n for n in (1, 2):\n  result.append(n)\n  yield\nresult = []\nfor _ in f(): result.append(0)",
    "def widths(n):\n while True:\n  yield n\n  n *= 2\nresult = list(zip('abc', widths(8)))",
    "def f():\n for n in range(9):\n  if n == 1: continue\n  if n == 3: return\n  yield n\nresult = list(f())",
    "from itertools import count, cycle, islice\nresult = list(islice(zip(count(2), cycle('ab')), 1, 4))",
    # What libraries of models use.
    "import math\ndef f(name, n=9): return eval('math.' + name)(eval('n'))\nresult = f('sqrt')",
    "def eval(name): return 2\nresult = eval('eval')",
    "def f(kind, usual='proj'): return kind is usual\nresult = f('proj'), f('down')",
    "from functools import partial\nf = partial(partial(pow, 2), 3)\nresult = f(), f.args, f.func is pow",
    "import types\nresult = [isinstance(f, types.FunctionType) for f in (lambda: 0, int, 3)]",
    "from inspect import isfunction\nresult = [isfunction(f) for f in (lambda: 0, int, 'relu', None)]",
    "import math\nresult = 'sqrt' in dir(math)",
    "from dataclasses import *\n@dataclass\nclass C:\n a: int\n b: int = 2\nc = replace(C(1, 5), a=3)\nresult = c.a, c.b",
    "d = {'a': 1}\nview = d.values()\nd['b'] = 2\nresult = list(view), len(view), 2 in view",
    "xs = [1, 2]\nbackwards = reversed(xs)\nxs[0] = 3\nresult = list(backwards)",
    "from functools import partial\nclass C: pass\nresult = [type(f) == partial for f in (C, partial(C))], type(C) is type",
    "import string\nresult = string.ascii_lowercase + string.digits",
    "from pathlib import Path\nresult = Path('work/notebooks').name",
    # Scopes and records.
    "n = 1\nclass C:\n n = 2\n ns = [n for _ in range(n)]\nresult = C.ns",
    "n = 1\ndef f():\n try: n = n + 1\n except UnboundLocalError: return 0\nresult = f()",
    "a = b = frozenset([1])\nb |= {2}\nresult = len(a)",
    "from collections import OrderedDict as D\nd = D(a=1, b=2)\nd.move_to_end('a')\nresult = d.popitem(last=False)",
    """
from dataclasses import asdict, dataclass, replace
from typing import ClassVar
@dataclass
class C:
    k: ClassVar[int] = 2
    a: int = 8
    b: int = 9
result = asdict(replace(C(5), b=1))
""",
    """
import argparse
parser = argparse.ArgumentParser(conflict_handler='resolve')
parser.set_defaults(a=1, b=1)
for flag, options in [('--a', {}), ('--b', {'default': 2}), ('--c', {'default': 3}), ('--c', {'default': 4})]:
    parser.add_argument(flag, **options)
result = vars(parser.parse_args([]))
""",
    # Patterns and enums.
    """
def f(x):
    match x:
        case 1 | 'a': return 0
        case None: return 1
        case int(n) if n > 5: return n
        case ['conv', size, *rest, last]: return size, rest, last
        case {'pool': size, **rest}: return size, rest
        case slice(start=start): return start
        case other: return [other]
result = [f(x) for x in (1, 'a', None, 9, 2, ('conv', 1, 2, 3, 4), ['conv', 1], {'pool': 2, 'b': 3}, {}, slice(4, 5))]
""",
    """
from enum import Enum, IntEnum, auto
class Norm(Enum):
    BATCH = auto()
    LAYER = auto()
    SAME = 2
    def twice(self): return self.value * 2
class Width(IntEnum):
    SMALL = 8
class Mode(str, Enum):
    UP = 'up'
result = [norm.name for norm in Norm], Norm(1) is Norm['BATCH'], Norm.SAME.twice(), Norm.BATCH == 1, len(Norm)
result += Width.SMALL * 2, {8: 1}[Width.SMALL], Mode.UP == 'up', Mode('up').name, isinstance(Mode.UP, str)
result += Mode.UP.upper(), Width.SMALL.value, {Norm.BATCH: 3}.get(Norm.BATCH), isinstance(Width.SMALL, Width)
""",
    "g = (i for i in range(4))\nfor i in g: break\nresult = list(g), list(g)",
    "g = (i for i in range(4))\nresult = []\nfor i in g: result.append((i, next(g)))",
    "class A:\n __n = 1\n def f(self): return self.__n\nclass B(A):\n __n = 2\nresult = B().f(), B._B__n",
    "result = [2**i * 3 // 2 % 7 for i in range(6) if i != 2], -7 // 2, 1 < 2 <= 2, not [], 0 or 3, 2 and None",
    "a, (b, *c), d = 1, [2, 3, 4], 5\nresult = a, b, c, d",
    "result = {k: v for k, v in zip('abc', range(3))}, {**{1: 2}, 3: 4}, [*(1, 2), *[3]], [1, 2, 3][::-1]",
    "n = 3\nresult = f'conv{n:02d}_{n + 1!r}', 'a%d_%s' % (n, 'b'), '{}.{x}'.format(1, x=2), '_'.join(['a', 'b'])",
    "result = max(1, 5, 3), min([(2, 1), (1, 9)]), sum(i for i in (1, 2)), sorted([3, 1], key=lambda x: -x)",
    "result = round(2.5), int('12'), int(3.9), divmod(7, 2), abs(-2), str(5), list(reversed(range(3))), any([0, 1])",
    "result = isinstance(1, (str, int)), isinstance(True, int), type([]) is list, type(1) == int, callable(len)",
    "xs = [1]\nys = xs\nys += [2]\nxs.insert(0, 5)\nxs[1:] = (7, 8)\ndel xs[0]\nresult = ys, xs.pop(), len(xs)",
    "d = dict(a=1)\nd.update(b=2)\nd['a'] += 4\nresult = d.pop('b'), d.get('z', 3), list(d.items()), 'a' in d",
    "def f(a, b=2, *c, d, e=5, **g):\n return a, b, c, d, e, g\nresult = f(1, d=4), f(*[1, 2, 3], **{'d': 0, 'z': 1})",
    "def f():\n n = 0\n def g():\n  nonlocal n\n  n += 1\n  return n\n return g\ng = f()\nresult = g(), g()",
    "n = 0\n[n := i for i in range(3)]\nresult = n",
    "n = 1\ndef f():\n global n\n n = 2\nf()\nresult = n",
    "def twice(f):\n return lambda x: f(f(x))\n@twice\ndef g(x):\n return x * 3\nresult = g(2)",
    "def f(n):\n for i in range(n):\n  yield i\n yield from (7, 8)\nresult = list(f(2))",
    "result = []\nfor i in range(9):\n if i == 1: continue\n if i == 4: break\n result.append(i)\nelse: result = 0",
    "result = 40\nwhile result > 3:\n result //= 2",
    "try:\n {}['a']\nexcept LookupError:\n result = 1\nelse:\n result = 2\nfinally:\n result += 10",
    "class E(ValueError): pass\ntry:\n raise E('x')\nexcept KeyError: result = 1\nexcept ValueError: result = 2",
    "it = iter([1, 2, 3])\nresult = next(it), list(it), list(it), list(map(int, '12')), list(enumerate('a', 1))",
    "import math\nresult = math.ceil(7 / 2), math.prod((2, 3)), int(math.log2(8)), math.gcd(4, 6)",
    "from functools import partial, reduce\nresult = partial(max, 4)(2), reduce(lambda a, b: a * b, [2, 3])",
    "import copy\na = [[1]]\nb = copy.deepcopy(a)\nc = copy.copy(a)\na[0].append(2)\nresult = b, c",
    "from itertools import chain, repeat\nresult = list(chain([1], repeat(2, 2)))",
    "import collections.abc\nresult = [isinstance(x, collections.abc.Iterable) for x in (1, (1,))]",
    "from collections import namedtuple\np = namedtuple('P', 'x y')(1, y=2)\nresult = p.y, p[0], tuple(p)",
    "from dataclasses import dataclass\n@dataclass\nclass C:\n a: int\n b: int = 2\nresult = C(1).b, C(1, 3).b",
    """
class A:
    scale = 1
    def __init__(self): self.order = ['A']
    @property
    def size(self): return self.scale * 2
    @classmethod
    def make(cls): return cls()
    @staticmethod
    def one(): return 1
class B(A):
    def __init__(self): super().__init__(); self.order.append('B')
class C(A):
    scale = 5
    def __init__(self): super(C, self).__init__(); self.order.append('C')
class D(B, C):
    def __len__(self): return 0
    def __radd__(self, other): return other + 1
d = D.make()
setattr(d, 'x', 3)
result = d.order, d.size, d.one(), bool(d), 1 + d, hasattr(d, 'y'), getattr(d, 'x'), d.__class__.__name__
""",
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_same_as_python(program):
    variables = {"__name__": __name__}
    exec(program, variables)
    assert result_of(program) == variables["result"]


def test_options_have_their_defaults_or_settings():
    program = """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("-w", "--base-width", type=int, default="16")
        parser.add_argument("--depths", nargs="+", type=int, default=[2, 2])
        parser.add_argument("--no-bias", dest="bias", action="store_false")
        result = vars(parser.parse_args())
    """
    assert result_of(program) == {"base_width": 16, "depths": [2, 2], "bias": True}
    assert result_of(program, depths=3, bias=False) == {"base_width": 16, "depths": [3], "bias": False}


def test_a_setting_replaces_a_top_level_variable():
    assert result_of("width = 4\nwidth = width * 2\nresult = width", width=5) == 10


def test_imports_from_the_project():
    files = {
        "project/config.py": "WIDTH = 3",
        "project/nets/__init__.py": "from .parts import *",
        "project/nets/parts.py": "from config import WIDTH\nfrom . import sizes\nDEPTH = WIDTH * sizes.K",
        "project/nets/sizes.py": "K = 2",
        "project/plain/more.py": "N = 7",
    }
    program = "import nets, plain.more\nfrom nets.sizes import K\nresult = nets.DEPTH, K, plain.more.N"
    assert result_of(program, files) == (6, 2, 7)


@pytest.mark.parametrize(
    ("change", "width"),
    [
        ("sys.path.append('../common')", 1),
        ("sys.path.insert(0, '../common')", 2),
        ("sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), os.pardir, 'common'))", 2),
        ("sys.path = [str(Path(__file__).resolve().parents[1] / 'common')] + sys.path", 2),
    ],
)
def test_folders_that_are_added_to_the_path(change, width):
    files = {"project/config.py": "WIDTH = 1", "common/config.py": "WIDTH = 2", "common/sizes.py": "K = 3"}
    program = (
        f"import os, sys\nfrom pathlib import Path\n{change}\nimport config, sizes\nresult = config.WIDTH, sizes.K"
    )
    assert result_of(program, files) == (width, 3)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("np.prod((2, 3)), np.ceil(7 / 2), np.log2(8), np.round(2.5), np.int32(2.9)", (6, 4.0, 3.0, 2.0, 2)),
        ("np.linspace(16, 64, 4).astype(int).tolist()", [16, 32, 48, 64]),
        ("list(np.cumsum([2, 2, 6])[1:])", [4, 10]),
        ("[int(n) for n in 8 * 2 ** np.arange(3)]", [8, 16, 32]),
        ("(np.array([7, 9]) // 2 + [1, 2]).prod(), len(np.sqrt([4, 9]))", (24, 2)),
    ],
)
def test_numpy(expression, value):
    assert result_of(f"import numpy as np\nresult = {expression}") == value


def test_a_file_changes_itself_through_sys_modules():
    assert result_of("import sys\nresult = 1\nsetattr(sys.modules[__name__], 'result', 2)") == 2
