"""PyTorch's training, on the data that training.go leaves in the current folder."""

import numpy as np
import torch
from peers import torch_epoch_seconds
from torch import Tensor, nn


def _data() -> tuple[Tensor, Tensor]:
    with np.load("data.npz") as data:
        return torch.from_numpy(data["pixels"]) / 255, torch.from_numpy(data["labels"]).long()


def loss(source: str) -> float:
    """Load our trained network, and return its mean loss."""
    net = eval(source).eval()
    with np.load("state.npz") as state:
        net.load_state_dict({name: torch.from_numpy(state[name]) for name in state})
    x, y = _data()
    with torch.no_grad():
        return nn.functional.cross_entropy(torch.cat([net(batch) for batch in x.split(100)]).double(), y).item()


def perceptron_epoch(hidden: tuple[int, int]) -> float:
    x, y = _data()
    return torch_epoch_seconds(x.numpy(), y.numpy(), hidden)
