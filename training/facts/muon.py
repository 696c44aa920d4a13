"""The Muon optimizer in 32-bit floats. PyTorch's uses bfloat16, which most processors emulate slowly."""

import torch

_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Updates `matrices` with their orthogonalized momentum, scaled to the size of an AdamW update.

    `weight_decay` is decoupled, as in AdamW. The caller sets the learning rate of the parameter group.
    """

    def __init__(self, matrices: list[torch.nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self._momenta = [torch.zeros_like(matrix) for matrix in matrices]

    @torch.no_grad()
    def step(self) -> None:
        """Apply one update from the gradients."""
        (group,) = self.param_groups
        for matrix, momentum in zip(group["params"], self._momenta, strict=True):
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = _orthogonalize_matrix(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalize_matrix(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize_matrix(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
