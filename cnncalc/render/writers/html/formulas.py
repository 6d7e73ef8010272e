"""Step-by-step formulas as HTML."""

from ...document import FormulaList
from ...text import escape_xml


def formula_list_html(element: FormulaList, with_title: bool) -> str:
    html = ""
    if with_title:
        html += f'<p><b>{escape_xml(element.title)}</b> <span class="faint">{escape_xml(element.subtitle)}</span></p>'
    items = [f"<dt>{escape_xml(formula.label)}</dt><dd>{escape_xml(formula.text)}</dd>" for formula in element.formulas]
    return f"{html}<dl>{''.join(items)}</dl>"
