"""NumPy's integers are no `int`."""

import pytest
from support.evaluating import result_of

from cnncalc.importers.python.evaluator.values import Unknown

IMPORTS = "import numbers\nimport numpy as np\n"


@pytest.mark.parametrize("number", ["np.prod([2, 3])", "np.array([2, 3])[0]", "np.arange(4).sum()", "np.int64(5)"])
def test_a_test_for_int_is_not_followed(number):
    assert isinstance(result_of(f"{IMPORTS}result = isinstance({number}, int)"), Unknown)


@pytest.mark.parametrize("number", ["n * 2", "100 - n", "-n", "(n + 1) // 2", "sum([n, n])"])
def test_arithmetic_gives_another_of_numpys_integers(number):
    assert isinstance(result_of(f"{IMPORTS}n = np.prod([2, 3])\nresult = isinstance({number}, int)"), Unknown)


def test_other_tests_are():
    tests = "isinstance(n, numbers.Integral), isinstance(n, tuple), isinstance(7, int)"
    assert result_of(f"{IMPORTS}n = np.prod([2, 3])\nresult = {tests}") == (True, False, True)
