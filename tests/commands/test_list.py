"""`list`."""


def test_the_list_has_each_name_and_its_parameters(cli):
    rows = [line.split() for line in cli("list").out.splitlines()]
    assert ["lenet5", "LeNet-5", "1×32×32", "60,000", "326,520"] in rows


def test_a_printed_built_in_is_a_spec_to_start_from(cli, write):
    write("mine.yaml", cli("list", "resnet101").out)
    assert cli("mine.yaml", "--json").json["totals"]["params"] == 44_549_160


def test_an_unknown_name_is_wrong_usage(cli):
    assert cli("list", "lenet6").status == 2
