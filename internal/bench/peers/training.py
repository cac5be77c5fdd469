"""PyTorch's training, on the data that training.go leaves in the current folder."""

import numpy as np
import torch
from peers import fastest, torch_epoch_seconds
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


def convolution_epoch(source: str, channels_last: bool) -> float:
    """Time one epoch with no data loader, fused SGD, and denormals flushed."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    layout = torch.channels_last if channels_last else torch.contiguous_format
    x, y = _data()
    x, net = x.contiguous(memory_format=layout), eval(source).to(memory_format=layout)
    sgd = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9, fused=True)

    def epoch() -> None:
        for batch in torch.randperm(len(x)).split(50):
            sgd.zero_grad()
            nn.functional.cross_entropy(net(x[batch].contiguous(memory_format=layout)), y[batch]).backward()
            sgd.step()

    return fastest(epoch)
