"""PyTorch's operators that need no rule of their own, by kind."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


FAKE_QUANTISERS = _names(
    "fake_quantize_per_tensor_affine fake_quantize_per_channel_affine fused_moving_avg_obs_fake_quant"
)
# They give the same values, perhaps in another dtype.
ALIASES = FAKE_QUANTISERS | _names(
    "alias clone contiguous detach to _to_copy type_as lift_fresh lift_fresh_copy resolve_conj resolve_neg positive "
    "requires_grad"
)
# They give the same values another shape.
RESHAPES = _names("flatten unflatten squeeze unsqueeze view_as reshape_as _unsafe_view _reshape_alias ravel")
# Their result takes at most its shape from a tensor.
FILLS = _names(
    "zeros_like ones_like empty_like full_like rand_like randn_like randint_like new_zeros new_ones new_empty "
    "new_full new_empty_strided zero fill normal uniform bernoulli exponential random"
)
DROPOUTS = _names("dropout feature_dropout alpha_dropout feature_alpha_dropout")
ZERO_FILLS = _names("zeros zeros_like new_zeros zero")
# They only join or repeat values.
COPIES = _names("cat stack repeat tile index_select")
# Besides those that PyTorch tags as pointwise.
POINTWISE = _names(
    "relu6 hardswish hardsigmoid hardtanh log_sigmoid softplus mish elu selu celu threshold hardshrink softshrink "
    "rrelu masked_fill floor_divide __and __or __xor __iand __ior __rshift __lshift complex polar"
)
REDUCTIONS = _names(
    "sum nansum mean max min amax amin aminmax argmax argmin prod var std var_mean std_mean norm linalg_vector_norm "
    "logsumexp all any median count_nonzero"
)
# They multiply nothing by weights, so their output's shape is all that the counts need.
WITHOUT_MACS = _names(
    "expand repeat repeat_interleave roll flip rot90 gather scatter scatter_add scatter_reduce index index_select "
    "index_put index_add index_copy index_fill masked_select masked_scatter take as_strided unfold diagonal diag_embed "
    "im2col col2im tril triu cumsum cumprod cummax cummin logcumsumexp sort topk kthvalue nonzero unique_dim _unique2 "
    "unique_consecutive bucketize searchsorted one_hot grid_sampler affine_grid_generator max_unpool2d max_unpool3d "
    "fractional_max_pool2d fractional_max_pool3d glu slice_scatter select_scatter view_as_real view_as_complex _conj "
    "_fft_r2c _fft_c2c _fft_c2r renorm _pack_padded_sequence nms roi_align roi_pool ps_roi_align ps_roi_pool "
    "_embedding_bag _embedding_bag_forward_only _is_all_true _is_any_true isin bincount histc mse_loss smooth_l1_loss "
    "huber_loss nll_loss_forward nll_loss2d_forward binary_cross_entropy binary_cross_entropy_with_logits"
)
