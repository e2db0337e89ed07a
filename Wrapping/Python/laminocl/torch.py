"""A Projector as a differentiable layer of PyTorch."""

from typing import Any

import torch

from . import _projector


def _apply(operator: _projector.Operator, source: torch.Tensor, target: torch.Tensor) -> None:
    """Both are packed float32 on one device."""
    if source.is_cpu:
        operator(source.numpy(), out=target.numpy())
        return
    if source.is_cuda:
        stream = torch.cuda.current_stream(source.device).cuda_stream
        if operator._projector.apply_in_cuda(
            source.data_ptr(), target.data_ptr(), source.get_device(), stream, operator._is_adjoint
        ):
            return
    own, result = (torch.empty_like(each, device="cpu", pin_memory=source.is_cuda) for each in (source, target))
    _apply(operator, own.copy_(source), result)
    target.copy_(result)


class _Apply(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: torch.Tensor, operator: _projector.Operator) -> torch.Tensor:
        ctx.operator = operator
        if tuple(values.shape[-3:]) != operator.domain_shape:
            raise ValueError(
                f"The tensor has the shape {tuple(values.shape)}, which must end in {operator.domain_shape}."
            )
        if not values.is_floating_point():
            raise TypeError(f"The tensor must be of floats, not of {values.dtype}.")
        sources = values.detach().float().reshape(-1, *operator.domain_shape)
        targets = sources.new_empty((*values.shape[:-3], *operator.range_shape))
        for source, target in zip(sources, targets.view(-1, *operator.range_shape), strict=True):
            _apply(operator, source.contiguous(), target)
        return targets.to(values.dtype)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return _Apply.apply(gradient, ctx.operator.T), None


class Projector(torch.nn.Module):
    """Applies a `laminocl.Projector`, or one made from its keywords, to the last three axes of a tensor.

    It computes in float32, and gives a tensor of the same type on the same device.
    """

    def __init__(self, operator: _projector.Operator | None = None, **options: Any) -> None:
        super().__init__()
        if operator is not None and options:
            raise TypeError("Give either an operator or its keywords.")
        self.operator = _projector.Projector(**options) if operator is None else operator

    @property
    def T(self) -> "Projector":
        """The layer of the exact adjoint."""
        return Projector(self.operator.T)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """Axes before the last three are a batch."""
        result: torch.Tensor = _Apply.apply(values, self.operator)
        return result
