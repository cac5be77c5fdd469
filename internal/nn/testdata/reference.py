"""Write reference.json: a few steps of PyTorch in float64, from weights and data that the Go test computes too."""

import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

STEPS = 4


def pattern(count: int, salt: int) -> Tensor:
    """Return values in [-1, 1) that look random."""
    i = torch.arange(count) + 1000 * salt
    return ((i * i * 31 + i * 7919) % 8191).double() / 4096 - 1


def probe(values: Tensor) -> list[float]:
    """Sum up a tensor by its first values and its product with a pattern, which every element and its place affect."""
    flat = values.detach().flatten()
    return [float(f"{v:.8g}") for v in [*flat[:3].tolist(), float(flat @ pattern(len(flat), 5)) / len(flat) ** 0.5]]


def kink_distance(module: nn.Module, x: Tensor) -> float:
    """Return how near a module's input comes to a jump in its derivative."""
    if isinstance(module, nn.MaxPool2d):
        best = x.unfold(2, 2, 2).unfold(3, 2, 2).flatten(4).topk(2).values
        return (best[..., 0] - best[..., 1]).min().item()
    return x.abs().min().item() if isinstance(module, nn.LeakyReLU) else 1


def run(source: str, shape: list[int], examples: int, decay: float = 0, regression: bool = False) -> dict[str, Any]:
    """Take the first weights that keep clear of all kinks, where float32 might fall on the other side."""
    attempts = (attempt(source, shape, examples, decay, regression, salt) for salt in range(1000))
    return next(case for case in attempts if case.pop("clearance") > 5e-6)


def attempt(source: str, shape: list[int], examples: int, decay: float, regression: bool, first: int) -> dict[str, Any]:
    net = eval(source).double()
    clearances = []
    for module in net:
        module.register_forward_pre_hook(lambda module, inputs: clearances.append(kink_distance(module, *inputs)))
    state = {name: value for name, value in net.state_dict().items() if "num_batches" not in name}
    for salt, value in enumerate(state.values(), first):
        draw = pattern(value.numel(), salt).view_as(value)
        value.copy_(draw * 2 / value[0].numel() ** 0.5 if value.dim() > 1 else 0.5 + draw / 4)
    x = (pattern(examples * torch.Size(shape).numel(), 90).clamp(min=0) * 256).floor().view(examples, *shape) / 255
    outputs = net[-1].out_features
    wanted = pattern(examples * outputs, 91).view(examples, outputs) if regression else torch.arange(examples) % outputs
    loss = nn.MSELoss() if regression else nn.CrossEntropyLoss()

    sgd = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9, weight_decay=decay)
    before = {name: value.clone() for name, value in state.items()}
    losses = []
    for _ in range(STEPS):
        sgd.zero_grad()
        value = loss(net(x), wanted)
        value.backward()
        sgd.step()
        losses.append(value.item())

    net.eval()
    neurons = []
    for module in net:
        x = module(x)
        if isinstance(module, nn.LeakyReLU):
            neurons.append(x.mean((2, 3)) if x.dim() == 4 else x)
    return {
        "torch": source,
        "salt": first,
        "clearance": min(clearances),
        "examples": examples,
        "decay": decay,
        "regression": regression,
        "losses": losses,
        "loss": loss(x, wanted).item(),
        "outputs": probe(x),
        "activations": probe(torch.cat(neurons, 1)),
        "changes": [{"name": n, "shape": list(v.shape), "probe": probe(v - before[n])} for n, v in state.items()],
    }


def sequential(*modules: str) -> str:
    return f"nn.Sequential({', '.join(f'nn.{m}' for m in modules)})"


def main() -> None:
    leaky, relu, pool = "LeakyReLU(0.1)", "LeakyReLU(0)", "MaxPool2d(2)"
    wide = sequential("Linear(150, 270)", leaky, "Linear(270, 20)", leaky, "Linear(20, 5)")
    normed = sequential(
        *("Linear(70, 128)", leaky, "BatchNorm1d(128)", "Linear(128, 9)", leaky, "BatchNorm1d(9)", "Linear(9, 3)")
    )

    def convolution(inputs: int, outputs: int, norm: bool = False) -> list[str]:
        return [f"Conv2d({inputs}, {outputs}, 3, padding=1)", leaky] + [f"BatchNorm2d({outputs})"] * norm

    blocks = sequential(
        *(*convolution(3, 16), *convolution(16, 20), pool, *convolution(20, 33), pool),
        *("Flatten()", "Linear(198, 12)", leaky, "Linear(12, 4)"),
    )
    normed_block = sequential(
        *(*convolution(1, 5, True), *convolution(5, 18, True), pool),
        *("Flatten()", "Linear(288, 7)", leaky, "BatchNorm1d(7)", "Linear(7, 3)"),
    )
    cases = {
        "vanilla": run(wide, [150], 50),
        "l2": run(wide, [150], 50, decay=0.05),
        "batchnorm": run(normed, [70], 23),
        "regression": run(sequential("Linear(6, 17)", relu, "Linear(17, 4)"), [6], 1000, regression=True),
        "convolution": run(blocks, [3, 11, 14], 4, decay=0.01),
        "convolution-batchnorm": run(normed_block, [1, 8, 8], 11),
    }
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    Path(__file__).with_name("reference.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
