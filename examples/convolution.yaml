# cnncalc layer conv --values examples/convolution.yaml
input:  # two channels of 3×3
  - [[1, -1, 0], [-1, -2, 2], [1, 2, -2]]
  - [[0, 1, 2], [1, 0, -1], [2, 1, 0]]
kernels:  # two filters, each with a 2×2 kernel for each channel
  - - [[1, 0], [0, -1]]
    - [[2, 1], [0, 1]]
  - - [[0, 1], [1, 0]]
    - [[-1, 0], [0, 0.5]]
bias: [1, 0]
stride: 1  # any other key is an option of the layer
