"""The members that the real classes of Keras 2 or 3 have and the table lacks.

Reading one gives an unknown value. Any other name is an `AttributeError` of the user's, and is false to `hasattr`.
"""

from .signatures import LAYER_SIGNATURES, defaults_of

_OF_EVERY_LAYER = """activity_regularizer add_variable apply assert_input_compatibility autocast build_from_config
    call_signature_parameters compute_mask compute_output_signature compute_output_spec
    dtype_policy dynamic finalize_state from_config get_build_config get_input_mask_at get_losses_for
    get_output_mask_at get_updates_for inbound_nodes input_dtype input_mask input_spec load_own_variables lora_enabled
    metrics_variables name_scope outbound_nodes output_mask path quantization_config quantization_mode quantize
    quantized_build quantized_call rematerialized_call save_own_variables stateful stateless_call submodules
    supports_jit supports_masking symbolic_call variable_serialization_spec with_name_scope""".split()
OF_MODELS = """autotune_steps_per_execution compile_from_config compiled compute_metrics distribute_reduction_method
    distribute_strategy get_compile_config get_metrics_result get_quantization_layer_structure get_state_tree
    get_weight_paths input_layers jit_compile layers_by_depth loss_functions loss_weights make_test_function
    make_train_function metrics_tensors operations output_layers predict_function predict_step quantization_summary
    run_eagerly run_internal_graph sample_weights save_spec set_state_tree state_updates stateless_compute_loss
    steps_per_execution targets test_function total_loss train_function train_tf_function unrolled_steps_per_execution
    uses_learning_phase""".split()
_OF_SOME_LAYERS = """adapt_mean adapt_variance adjustment alpha backend batch_input_shape beta bounding_box_format
    causal cell compile concat_score_weight constants_spec constraints convert_weight convolution_op count
    depthwise_kernel einsum_axes embeddings enable_lora factor feature_dim forward_layer full_output_shape gamma
    generator get_clipped_bbox get_dropout_mask get_dropout_mask_for_cell get_initial_state get_random_transformation
    get_recurrent_dropout_mask get_recurrent_dropout_mask_for_cell get_shifted_bbox get_transformed_x_y groups
    height_axis height_lower height_upper horizontal implementation inner_loop input_length input_mean input_variance
    is_adapted kernel_shape key_dense lora_alpha lora_rank lower make_adapt_function moving_mean moving_variance
    noise_shape num_repeats output_col output_dense output_length output_row output_size partial_output_shape
    pointwise_kernel pool_function pool_mode query_dense rank recurrent_kernel reset_dropout_mask
    reset_recurrent_dropout_mask return_runtime return_sequences return_state robust_masking scale score_mode seed
    seed_generator single_state sparse state_size state_spec states time_major transform_bounding_boxes
    transform_images transform_labels transform_segmentation_masks transform_single_bounding_box
    transform_single_image transform_single_label transform_single_segmentation_mask update_state upper value_dense
    vertical virtual_batch_size width_axis width_lower width_upper x_lower x_upper y_lower y_upper
    zero_output_for_mask""".split()
# Code tells layers apart by these, so they are listed only where they exist. The keys are how class names start.
_OF_FEW_LAYERS = {
    "DepthwiseConv": ("filters",),
    "EinsumDense": ("kernel", "bias"),
    "Random": ("data_format",),
}
OF_INPUT_LAYERS = """batch_input_shape batch_shape batch_size is_placeholder optional ragged sparse""".split()
OF_SHAPES = """as_proto assert_has_rank assert_is_compatible_with assert_is_fully_defined assert_same_rank concatenate
    is_compatible_with is_fully_defined is_subtype_of merge_with most_specific_compatible_shape with_rank
    with_rank_at_least with_rank_at_most""".split()


class _WithPrivateNames(frozenset[str]):
    """Some names, and any private one, since each version of Keras has hundreds of its own."""

    def __contains__(self, name: object) -> bool:
        is_private = isinstance(name, str) and name.startswith("_") and not name.startswith("__")
        return is_private or super().__contains__(name)


OF_LAYERS = _WithPrivateNames(_OF_EVERY_LAYER)


def of_own_layer(class_name: str) -> set[str]:
    """Lists those of one of Keras's own layers. Its arguments are among them, since not all are kept."""
    names = {*_OF_SOME_LAYERS, *defaults_of(LAYER_SIGNATURES[class_name])}
    for start, more_names in _OF_FEW_LAYERS.items():
        if class_name.startswith(start):
            names.update(more_names)
    return names
