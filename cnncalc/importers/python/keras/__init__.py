"""Stands for Keras 2 and 3, and for the parts of TensorFlow that their models use, while source code is evaluated.

As in Keras, calling a layer only records the call. The network is built afterwards, by the rules for saved models.

Recording:
- `graph`: layers, calls and symbolic tensors; `recorder`: the state of one evaluation
- `signatures` and `options`: what each layer takes, and the config that Keras would save for it; `keras_1`: old calls
- `unknown_sizes`: the sizes of layers that `--set` gives
- `calling`: what a call of a layer or model does; `sequential`: what adding a layer does; `cloning`: copies
- `layers`, `models` and `tensors`: the classes that the code sees; `layer_order`: the order of `model.layers`
- `addons`: layers that are made of others; `unlisted`: the members of the real classes that those lack
- `function_signatures` and `functions`: those of `keras.ops`, the backend and TensorFlow
- `composites`: the functions that are made of others
- `dtypes`: the data types of tensors
- `constants`: tensors that have no input; `initializers`: what makes the first values of weights
- `backend`: the functions that add no row; `datasets` and `examples`: the shapes of what a model is given
- `targets`: the output that its training needs
- `applications` and `modules`: what each import gives; `model_packages`: what other packages of models need

Building:
- `framework`: the entry point; `building`: a model's inputs, outputs and weights
- `replay`: runs recorded calls; `rules`: those that no saved model has
- `shapes`: works out a shape that the code reads back
- `wording`: hints and fixes in Keras's words
"""

from .framework import KerasFramework

FRAMEWORK = KerasFramework
