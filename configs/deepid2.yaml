name: DeepID2
description: The paper's network for a colour 55×47 face patch, up to its 160 features, without the identity classifier.
source: Sun et al., Deep Learning Face Representation by Joint Identification-Verification, arXiv:1406.4773
input: 3x55x47
defaults:
  conv: {activation: relu}
  local: {activation: relu}
  maxpool: {kernel: 2}
layers:
  - conv: {name: conv1, filters: 20, kernel: 4}
  - maxpool: {name: pool1}
  - conv: {name: conv2, filters: 40, kernel: 3}
  - maxpool: {name: pool2}
  - local: {name: conv3, filters: 60, kernel: 3, region: 2x2}
  - maxpool: {name: pool3}
  - local: {name: conv4, filters: 80, kernel: 2}
  - flatten
  - concat: {with: pool3, via: [flatten]}  # the features read two scales
  - dense: {name: features, units: 160, activation: relu}
expect: {output: 160, params: 1_018_540, macs: 7_956_480}
