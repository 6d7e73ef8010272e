"""The table of Darknet's sections."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import did_you_mean, quoted
from ...core.node import Node
from . import heads, joins, pointwise, resizing, windows
from .context import SectionContext


class SectionRule(NamedTuple):
    """How one type of section is read."""

    headers: str  # the names that it goes by, with spaces between them
    label: str  # the name of its layers, before their index
    add_layers: Callable[[SectionContext], Node]  # returns the section's output
    keys: str = ""  # those that change its figures, with spaces between them
    is_output: bool = False  # of the network


_WINDOW_KEYS = "size stride stride_x stride_y padding"
_CONV_KEYS = f"filters {_WINDOW_KEYS} pad groups dilation antialiasing batch_normalize cbn share_index activation"
_DECONV_KEYS = "filters size stride pad padding batch_normalize"
_MAXPOOL_KEYS = f"{_WINDOW_KEYS} antialiasing maxpool_depth out_channels"

_RULES = (
    SectionRule("convolutional conv", "conv", windows.add_convolutional, _CONV_KEYS),
    SectionRule("deconvolutional deconv", "deconv", windows.add_deconvolutional, _DECONV_KEYS),
    SectionRule("local", "local", windows.add_local, "filters size stride pad"),
    SectionRule("connected conn", "connected", windows.add_connected, "output batch_normalize"),
    SectionRule("maxpool max", "maxpool", windows.add_maxpool, _MAXPOOL_KEYS),
    SectionRule("local_avgpool local_avg", "local_avgpool", windows.add_local_avgpool, _WINDOW_KEYS),
    SectionRule("avgpool avg", "avgpool", windows.add_avgpool),
    SectionRule("upsample", "upsample", resizing.add_upsample, "stride"),
    SectionRule("reorg reorg3d", "reorg", resizing.add_reorg, "stride reverse extra"),
    SectionRule("crop", "crop", resizing.add_crop, "crop_height crop_width"),
    SectionRule("route", "route", joins.add_route, "layers groups group_id"),
    SectionRule("shortcut", "shortcut", joins.add_shortcut, "from weights_type"),
    SectionRule("scale_channels", "scale_channels", joins.add_product, "from scale_wh"),
    SectionRule("sam", "sam", joins.add_product, "from"),
    SectionRule("activation", "activation", pointwise.add_activation),
    SectionRule("logistic", "logistic", pointwise.add_logistic),
    SectionRule("batchnorm", "batchnorm", pointwise.add_batchnorm),
    SectionRule("lrn normalization", "lrn", pointwise.add_lrn),
    SectionRule("l2norm", "l2norm", pointwise.add_l2norm),
    SectionRule("dropout", "dropout", pointwise.add_dropout),
    SectionRule("softmax soft", "softmax", pointwise.add_softmax),
    SectionRule("empty silence", "empty", pointwise.add_identity),
    SectionRule("cost contrastive", "cost", SectionContext.previous, is_output=True),  # a loss adds no layer
    SectionRule("yolo", "yolo", heads.add_yolo, "classes num mask", is_output=True),
    SectionRule("gaussian_yolo", "gaussian_yolo", heads.add_gaussian_yolo, "classes num mask", is_output=True),
    SectionRule("region", "region", heads.add_region, "classes num coords", is_output=True),
    SectionRule("detection", "detection", heads.add_detection, "classes num coords side", is_output=True),
)
SECTION_RULES = {header: rule for rule in _RULES for header in rule.headers.split()}

NET_HEADERS = ("net", "network")
_UNSUPPORTED_HEADERS = (
    "rnn gru lstm crnn conv_lstm history iseg implicit"
    " implicit_add implicit_mul shift_channels control_channels route_lhalf depthwise_convolutional"  # of other forks
).split()


def unknown_section_error(header: str) -> SourceError:
    """Makes the error for a section that has no rule."""
    if header in NET_HEADERS:
        return SourceError(Code.STRUCTURE, f"[{header}] may only be the first section", "merge the two")
    if header in _UNSUPPORTED_HEADERS:
        return SourceError(Code.UNSUPPORTED, f"cnncalc cannot count Darknet's [{header}]")
    hint = did_you_mean(header, SECTION_RULES, "the manual's page on Darknet lists the sections")
    return SourceError(Code.UNKNOWN_TYPE, f"there is no section {quoted(f'[{header}]')}", hint)
