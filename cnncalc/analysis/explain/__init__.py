"""Step-by-step formulas for each figure, taken from the same code that computed it.

- `traced` has integers that remember how they were computed
- `notation` writes such a computation in numbers, words or LaTeX
- `statements` collects the lines of an explanation
- `layer_formulas` runs one layer on traced integers, and states its sizes and counts
- `field_formulas` states its receptive field
- `sections` chooses the layers to explain, and adds the totals
"""
