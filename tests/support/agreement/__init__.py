"""One set of small networks, which the agreement tests give to every reader.

- `networks` lists them, with figures that were worked out by hand, in the terms of `description`
- `text_formats` writes them as a spec and as Darknet, Caffe and Ultralytics files; `keras_json` as Keras saves them
- `checks` compares what readers make of them, with those figures and with each other
"""

import pytest

pytest.register_assert_rewrite("support.agreement.checks")  # so that a failed check shows what differs
