"""Every reader that needs no framework makes the same of the same networks. tests/oracle adds the others."""

from support.agreement import checks
from support.agreement.checks import OTHER_SIZES, WRITERS, each_format, read, reference_report
from support.agreement.networks import BROKEN_CASES, FULLY_CONVOLUTIONAL, NETWORKS


@each_format(NETWORKS, WRITERS)
def test_figures_are_those_worked_out_by_hand(case, format):
    checks.assert_has_stated_figures(read(WRITERS[format](case), case.input_shape), case)


@each_format(NETWORKS, WRITERS)
def test_readers_agree_on_figures_and_functions(case, format):
    report = read(WRITERS[format](case), case.input_shape)
    reference = reference_report(case, case.input_shape)
    checks.assert_same_figures(report, reference, case, format)
    checks.assert_same_functions(report, reference, format)


@each_format(FULLY_CONVOLUTIONAL, WRITERS)
def test_readers_agree_at_another_input_size(case, format):
    shape = (case.input_shape[0], *OTHER_SIZES)
    report = read(WRITERS[format](case), shape)
    checks.assert_same_figures(report, reference_report(case, shape), case, format)


@each_format(BROKEN_CASES, WRITERS)
def test_readers_agree_on_errors(case, format):
    checks.assert_fails_as_stated(WRITERS[format](case.network), case)
