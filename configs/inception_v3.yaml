name: Inception v3
description: >-
  As in torchvision, without the auxiliary classifier. It follows the authors' released model, whose stem and
  modules differ in detail from the paper's table.
source: Szegedy et al., Rethinking the Inception Architecture for Computer Vision, arXiv:1512.00567
input: 3x299x299
defaults:
  conv: {kernel: 1, padding: same, bias: false, norm: batch, activation: relu}
  maxpool: {kernel: 3, stride: 2}
  avgpool: {kernel: 3, stride: 1, padding: 1}
blocks:
  inception_a(pool):
    - concat:
        branches:
          - [conv: 64]
          - [conv: 48, conv: {filters: 64, kernel: 5}]
          - [conv: 64, conv: {filters: 96, kernel: 3, repeat: 2}]
          - [avgpool, conv: pool]
  inception_b:
    - concat:
        branches:
          - [halve_grid: 384]
          - [conv: 64, conv: {filters: 96, kernel: 3}, halve_grid: 96]
          - [maxpool]
  inception_c(inner):
    - concat:
        branches:
          - [conv: 192]
          - [conv: inner, factorised: 192]
          - [conv: inner, factorised: {filters: inner, turned: true}, factorised: {filters: 192, turned: true}]
          - [avgpool, conv: 192]
  inception_d:
    - concat:
        branches:
          - [conv: 192, halve_grid: 320]
          - [conv: 192, factorised: 192, halve_grid: 192]
          - [maxpool]
  inception_e:
    - concat:
        branches:
          - [conv: 320]
          - [conv: 384, forked]
          - [conv: 448, conv: {filters: 384, kernel: 3}, forked]
          - [avgpool, conv: 192]
  halve_grid(filters):
    - conv: {filters: filters, kernel: 3, stride: 2, padding: valid}
  factorised(filters, turned=false):  # a 7×7 convolution, as two
    - conv: {filters: channels, kernel: 7x1 if turned else 1x7}
    - conv: {filters: filters, kernel: 1x7 if turned else 7x1}
  forked:
    - concat: {branches: [[conv: {filters: channels, kernel: 1x3}], [conv: {filters: channels, kernel: 3x1}]]}
layers:
  - conv: {name: 1a, filters: 32, kernel: 3, stride: 2, padding: valid}
  - conv: {name: 2a, filters: 32, kernel: 3, padding: valid}
  - conv: {name: 2b, filters: 64, kernel: 3}
  - maxpool
  - conv: {name: 3b, filters: 80}
  - conv: {name: 4a, filters: 192, kernel: 3, padding: valid}
  - maxpool
  - inception_a: {name: 5b, pool: 32}
  - inception_a: {name: 5c, pool: 64}
  - inception_a: {name: 5d, pool: 64}
  - inception_b: {name: 6a}
  - inception_c: {name: 6b, inner: 128}
  - inception_c: {name: 6c, inner: 160}
  - inception_c: {name: 6d, inner: 160}
  - inception_c: {name: 6e, inner: 192}
  - inception_d: {name: 7a}
  - inception_e: {name: 7b}
  - inception_e: {name: 7c}
  - global_avgpool
  - dropout: 0.5
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 23_834_568, macs: 5_713_216_096}
