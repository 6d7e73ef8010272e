"""A spec as people type or save it gives the clean file's figures, or a message that names the cause."""

import json

import pytest
from support import errors_of, good

CLEAN = """name: 小网络：第一版
input: 3x8x9  # café
layers:
  - conv: {name: first, filters: 4, kernel: [3, 3], padding: same}
  - dense:
      units: 10
      bias: false
"""
SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "ideographic spaces": CLEAN.replace(" ", "\u3000"),
    "zero-width spaces": CLEAN.replace("conv", "\u200bconv"),
    "tabs after colons": CLEAN.replace(": ", ":\t"),
    "capitals": CLEAN.upper(),
    "quoted numbers": CLEAN.replace("4,", '"4",').replace("10", "'10'"),
    "curly quotes": CLEAN.replace("same", "“same”"),
    "decimal points": CLEAN.replace("10", "10.0"),
    "full-width values": CLEAN.replace("3x8x9", "３×８ｘ９").replace("[3, 3]", "（3，3）"),
    "document markers": f"%YAML 1.1\n---\n{CLEAN}...\n",
    "an indented paste": "".join(f"    {line}\n" for line in CLEAN.splitlines()),
}
NAMED = {
    "tab": CLEAN.replace("\n  ", "\n\t"),
    "UTF-8": CLEAN.encode("gb18030"),
    "fullwidth colon": CLEAN.replace("layers:", "layers："),
    "fullwidth comma": CLEAN.replace("first, ", "first，"),
    "quotation mark": CLEAN.replace("bias", "“bias”"),
    "en dash": CLEAN.replace("- ", "– "),
    "braces": CLEAN.replace("conv: {name: first, filters: 4, kernel: [3, 3], padding: same}", "Conv2d(3, 4, 3)"),
}


@pytest.mark.parametrize("text", [CLEAN, *SAME.values()], ids=["clean", *SAME])
def test_the_same_figures(cli, write, text):
    assert cli(write("我的 网络/net 1.yaml", text), "--json").json["totals"]["params"] == 112 + 2880


@pytest.mark.parametrize(("cause", "text"), NAMED.items(), ids=NAMED)
def test_the_cause_is_named(cli, write, cause, text):
    result = cli(write("net.yaml", text).name)
    assert (result.status, cause in result.err) == (1, True)


def test_json_with_a_character_escaped_in_two_halves():
    name = "𠮷 \\ud83d\\ude00"
    assert good(json.dumps({"name": name, "input": 4, "layers": ["relu"]})).name == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\ninput: 4\nlayers: [relu]\n```\n", "Markdown fence"),
        ('// net\n{"input": 4,\n"layers": ["relu"]}', "//"),
    ],
)
def test_a_line_that_is_not_yaml_is_named(text, cause):
    (error,) = errors_of(text)
    assert error.line == 1 and cause in error.hint
