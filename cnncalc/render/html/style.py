"""The style sheet. Every rule is scoped, since a notebook's page is shared."""

# Greys are translucent and text inherits its colour, so that the host's light or dark theme shows through.
FRAGMENT = """
.cnncalc { font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
.cnncalc * { box-sizing: border-box }
.cnncalc h1 { font-size: 26px; margin: 0 }
.cnncalc h2 { font-size: 17px; margin: 28px 0 8px }
.cnncalc p { margin: 4px 0 }
.cnncalc .faint { opacity: .72 }
.cnncalc .scroll { overflow-x: auto }
.cnncalc .overview { display: flex; flex-wrap: wrap; column-gap: 32px }
.cnncalc .overview > section { flex: 1 1 440px; min-width: 0 }
.cnncalc figure { margin: 18px 0 0; overflow-x: auto }
.cnncalc figure svg { display: block; max-width: max(100%, 800px); height: auto; border: 1px solid #8884;
  border-radius: 8px }
.cnncalc .diagnostic { margin: 8px 0; padding: 8px 12px; border-left: 4px solid #3b73b9; background: #3b73b91a }
.cnncalc .diagnostic.error { border-color: #d1342b; background: #d1342b1f }
.cnncalc .diagnostic.warning { border-color: #c9961c; background: #c9961c22 }
.cnncalc pre { margin: 4px 0; padding: 0; background: none; color: inherit; white-space: pre-wrap }
.cnncalc table { border-collapse: collapse; margin: 0; font: inherit; color: inherit; table-layout: auto }
.cnncalc table tr { background: none }
.cnncalc th, .cnncalc td { padding: 2px 16px 2px 0; border: 0; text-align: left; vertical-align: baseline }
.cnncalc tbody th { font-weight: normal; white-space: pre-wrap }
.cnncalc .totals th, .cnncalc .totals .right { overflow-wrap: normal }
.cnncalc .right { text-align: right }
.cnncalc .bars { width: 100%; table-layout: fixed }
.cnncalc .bars th:first-child { width: 20ch }
.cnncalc .bars td { vertical-align: middle; font-size: 12px }
.cnncalc .bar { display: flex; align-items: center }
.cnncalc .bar i { flex: none; height: 13px }
.cnncalc .bar span { padding-left: 6px; white-space: nowrap }
.cnncalc .key { display: inline-block; width: 10px; height: 10px; margin: 0 4px 0 8px }
.cnncalc .params { background: #8a67c9 }
.cnncalc .macs { background: #4583d0 }
.cnncalc .weights { background: #2f9aa4 }
.cnncalc .activations { background: #e0922f }
.cnncalc .layers { min-width: min-content; font-size: 13px }
.cnncalc .row { display: grid; grid-template-columns: var(--columns); justify-content: space-between;
  column-gap: 1ch; padding: 3px 4px; border-bottom: 1px solid #8883; list-style: none }
.cnncalc .row::-webkit-details-marker { display: none }
.cnncalc .row > :first-child { padding-left: calc(var(--depth, 0) * 1.1em + 1.1em); position: relative }
.cnncalc .strong { border-bottom-color: #888 }
.cnncalc .strong > span { font-weight: 600 }
.cnncalc summary { cursor: pointer }
.cnncalc summary:hover { background: #8882 }
.cnncalc summary > :first-child::before { content: ""; position: absolute; margin: .4em 0 0 -1em;
  border: 4px solid transparent; border-left: 6px solid #888; border-right: 0 }
.cnncalc details[open] > summary > :first-child::before { transform: rotate(90deg) }
.cnncalc .block > summary > :first-child { font-weight: 600 }
.cnncalc .working { padding: 6px 12px 8px calc(var(--depth, 0) * 2ch + 4ch); background: #8881;
  border-bottom: 1px solid #8883; contain: inline-size }
.cnncalc dl { display: grid; grid-template-columns: minmax(22ch, max-content) 1fr; gap: 1px 2ch; margin: 2px 0 6px }
.cnncalc dt, .cnncalc dd { float: none; width: auto; margin: 0; padding: 0; font-weight: normal }
.cnncalc dt { opacity: .72 }
@media (max-width: 600px) {
  .cnncalc .totals { width: 100% }
  .cnncalc .totals tr { display: flex; flex-wrap: wrap; justify-content: space-between; border-top: 1px solid #8883 }
  .cnncalc .totals td { padding-right: 0 }
  .cnncalc .totals .faint { width: 100%; padding-top: 0 }
  .cnncalc .working { max-width: calc(100vw - 48px) }
  .cnncalc dl { display: block }
  .cnncalc dd { margin: 0 0 4px 2ch }
}
"""
PAGE = """
:root { color-scheme: light dark }
body { max-width: 1400px; margin: 0 auto; padding: 24px }
"""
