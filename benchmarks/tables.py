"""Prints Markdown tables a row at a time, since a row may take minutes to measure."""


def print_headings(*headings):
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def format_target(ratio):
    return f"{ratio}×" if ratio else ""
