"""The size search's fast path against a rebuild, for specs."""

from dataclasses import replace

import pytest
from support import blueprint_of, flow
from support.random_specs import random_spec
from support.size_replay import assert_replay_equals_rebuild

from cnncalc.spec.builtins import builtin_names, builtin_path

READS_THE_HEIGHT = flow("1x30x30", "maxpool: {kernel: height // 5}")


@pytest.mark.parametrize("name", builtin_names())
def test_builtins(name):
    blueprint = blueprint_of(builtin_path(name).read_text(encoding="utf-8"))
    assert_replay_equals_rebuild(blueprint)


@pytest.mark.parametrize("seed", range(40))
def test_random_specs(seed):
    assert_replay_equals_rebuild(blueprint_of(random_spec(seed)), must_replay=False)


@pytest.mark.parametrize(
    "text",
    [
        READS_THE_HEIGHT,
        flow("1x16x16", "maxpool: {kernel: 99, if: height > 20}"),
        flow("1x30x30", "maxpool: 4", "upsample: 4", "concat: input"),
    ],
    ids=["an option from the size", "a condition on the size", "broken at the stated size"],
)
def test_specs_that_depend_on_the_size(text):
    assert_replay_equals_rebuild(blueprint_of(text))


def test_the_check_catches_a_reader_that_hides_a_size_dependency():
    blueprint = blueprint_of(READS_THE_HEIGHT)
    build = blueprint.build
    blueprint.build = lambda request: replace(build(request), size_dependencies=frozenset())
    with pytest.raises(AssertionError, match="but a rebuild"):
        assert_replay_equals_rebuild(blueprint)


def test_the_check_catches_a_reader_that_never_allows_a_replay():
    blueprint = blueprint_of(flow("1x8x8", "relu"))
    build = blueprint.build
    blueprint.build = lambda request: replace(build(request), size_dependencies=None)
    with pytest.raises(AssertionError, match="needed a rebuild"):
        assert_replay_equals_rebuild(blueprint)
