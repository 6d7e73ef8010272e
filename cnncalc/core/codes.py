"""Every diagnostic code and what it means. Codes are stable: scripts and `ignore` rely on them."""

from enum import StrEnum


class Code(StrEnum):
    """The kind of a diagnostic. It equals its text, and prints as it."""

    UNREADABLE = "unreadable"
    USAGE = "usage"
    ENCODING = "encoding"
    SYNTAX = "syntax"
    STRUCTURE = "structure"
    DUPLICATE_KEY = "duplicate-key"
    DUPLICATE_NAME = "duplicate-name"
    RESERVED_NAME = "reserved-name"
    UNKNOWN_KEY = "unknown-key"
    UNKNOWN_TYPE = "unknown-type"
    UNKNOWN_OPTION = "unknown-option"
    UNKNOWN_NAME = "unknown-name"
    MISSING_OPTION = "missing-option"
    BAD_VALUE = "bad-value"
    BAD_EXPRESSION = "bad-expression"
    BAD_INCLUDE = "bad-include"
    AMBIGUOUS = "ambiguous"
    RANK = "rank"
    KERNEL_TOO_LARGE = "kernel-too-large"
    EMPTY_OUTPUT = "empty-output"
    OUT_OF_RANGE = "out-of-range"
    NOT_DIVISIBLE = "not-divisible"
    JOIN_MISMATCH = "join-mismatch"
    RESHAPE_MISMATCH = "reshape-mismatch"
    INPUT_MISMATCH = "input-mismatch"
    SHARES_MISMATCH = "shares-mismatch"
    UNSUPPORTED = "unsupported"
    MODEL_FAILED = "model-failed"
    EXPECT_FAILED = "expect-failed"
    OVER_BUDGET = "over-budget"
    MAX_INCREASE = "max-increase"
    NO_SOLUTION = "no-solution"
    NO_FORMULA = "no-formula"
    INTERNAL = "internal"
    LIMIT = "limit"
    UNREAD_PIXELS = "unread-pixels"
    UNUSED_OUTPUT = "unused-output"
    CANCELLED_BIAS = "cancelled-bias"
    DOUBLE_NORM = "double-norm"
    WILL_NOT_LOAD = "will-not-load"
    EXPECT_SKIPPED = "expect-skipped"
    ASSUMED = "assumed"
    NOT_CHECKED = "not-checked"
    NOT_FIXED = "not-fixed"
    MORE_DIAGNOSTICS = "more-diagnostics"

    def __repr__(self) -> str:
        return repr(self.value)


ERRORS = {
    Code.UNREADABLE: "A file is missing or cannot be read.",
    Code.USAGE: "An option of the command line or an argument of `analyze` is wrong.",
    Code.ENCODING: "The file is not UTF-8, UTF-16 or UTF-32 text, nor in the encoding that a Python file declares.",
    Code.SYNTAX: "The file does not parse.",
    Code.STRUCTURE: "A part of the spec is missing or has the wrong form.",
    Code.DUPLICATE_KEY: "A key is given twice, perhaps in two spellings.",
    Code.DUPLICATE_NAME: "Two steps or two blocks have one name.",
    Code.RESERVED_NAME: "A block, argument or variable takes a name that the language uses.",
    Code.UNKNOWN_KEY: "The spec has a key that the language lacks.",
    Code.UNKNOWN_TYPE: "A step is neither a layer type nor a block.",
    Code.UNKNOWN_OPTION: "A layer or block has no such option.",
    Code.UNKNOWN_NAME: "A word is neither a variable nor an earlier step.",
    Code.MISSING_OPTION: "A layer or block lacks an option that has no default.",
    Code.BAD_VALUE: "An option has a value that it cannot take.",
    Code.BAD_EXPRESSION: "An expression does not parse or cannot be worked out.",
    Code.BAD_INCLUDE: "An included file cannot be read, or is not a spec.",
    Code.AMBIGUOUS: "The text has two readings that give different numbers.",
    Code.RANK: "A layer does not take a tensor with this many axes.",
    Code.KERNEL_TOO_LARGE: "A kernel is larger than its padded input.",
    Code.EMPTY_OUTPUT: "A layer would leave nothing of an axis.",
    Code.OUT_OF_RANGE: "A position or size lies outside its axis.",
    Code.NOT_DIVISIBLE: "Groups, heads or a factor do not divide an axis.",
    Code.JOIN_MISMATCH: "The tensors of a join do not fit together.",
    Code.RESHAPE_MISMATCH: "A reshape changes the number of values.",
    Code.INPUT_MISMATCH: "A stated `in_features` or `in_channels` is not what arrives.",
    Code.SHARES_MISMATCH: "Steps that share weights need different weights.",
    Code.UNSUPPORTED: "An imported model has an operation that cannot be counted.",
    Code.MODEL_FAILED: "An imported model raised an exception.",
    Code.EXPECT_FAILED: "A figure is not what `expect` or `--want` states.",
    Code.OVER_BUDGET: "A figure is above its ceiling in `budget`.",
    Code.MAX_INCREASE: "A figure grows by more than `diff --max-increase` allows.",
    Code.NO_SOLUTION: "No options give the size that `layer --want` asks for.",
    Code.NO_FORMULA: "`--input` has letters, and a layer's figures cannot be written as one formula of them.",
    Code.INTERNAL: "cnncalc itself failed.",
    Code.LIMIT: "The source is past one of the stated limits.",
}
WARNINGS = {
    Code.UNREAD_PIXELS: "Rows or columns of a tensor are read by no later layer.",
    Code.UNUSED_OUTPUT: "Nothing uses a layer's output or an input.",
    Code.CANCELLED_BIAS: "The batch norm that follows cancels a bias.",
    Code.DOUBLE_NORM: "Two norms stand in a row.",
    Code.WILL_NOT_LOAD: "The figures are clear, but the framework that the file is for stops on it.",
}
NOTES = {
    Code.EXPECT_SKIPPED: "`--input` or `--set` changed the network, so `expect` does not apply.",
    Code.ASSUMED: "An importer chose a value or read the source in a way that bears on the figures.",
    Code.NOT_CHECKED: "`check` or `diff` passed over something that may hold a network.",
    Code.NOT_FIXED: "`check --fix` did not apply a safe fix, for the reason given.",
    Code.MORE_DIAGNOSTICS: "There are more diagnostics than are listed.",
}
