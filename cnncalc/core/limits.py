"""What a source may ask for. Past these, the answer is a diagnostic rather than a long wait."""

FILE_BYTES = 16 * 2**20
VALUES = 1_500_000  # in one file, with aliases written out
NESTING = 64  # of brackets, blocks, branches and includes
INCLUDES = 100
INCLUDED_BYTES = 2**20  # all included files together
LAYERS = 200_000
WORK = 600_000  # steps run or left out; long expressions, names and lists count as several
NUMBER = 10**18
EXPRESSION_LENGTH = 1_000
DIAGNOSTICS = 100
