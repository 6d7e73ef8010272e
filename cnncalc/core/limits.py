"""The most that a spec or model may ask for. Past one of these limits, the answer is an error and not a long wait."""

FILE_BYTES = 16 * 2**20  # the size of one text file
VALUES = 1_500_000  # values in one file, with aliases written out
NESTING = 64  # the depth of brackets, blocks, branches and includes
INCLUDES = 100  # included files
INCLUDED_BYTES = 2**20  # the size of all included files together
LAYERS = 200_000  # layers in one network
WORK = 600_000  # steps run or left out; long expressions, names and lists count as several
NUMBER = 10**18  # any number in a source, and the length of any axis
EXPRESSION_LENGTH = 1_000  # characters in one expression
DIAGNOSTICS = 100  # errors, warnings and notes that are shown
