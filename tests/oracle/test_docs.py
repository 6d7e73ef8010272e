import pytest
from support.manual import NEED_FRAMEWORKS, run_examples


@pytest.mark.parametrize("page", NEED_FRAMEWORKS, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    run_examples(page, tmp_path)
