"""What torch.nn lacks: the functions and modules that are copied into generated code that uses them.

cnncalc never imports these files. It reads their text, so they are written as generated code is: 88 columns wide,
without annotations, and with each definition after those that it uses.
"""
