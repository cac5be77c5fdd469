"""Train twelve small networks on scikit-learn's digits, and save their hidden activations for docs/guide-pytorch.md."""

from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from sklearn.datasets import load_digits
from torch import Tensor, nn


def save_activations(model: nn.Module, layers: dict[str, nn.Module], inputs: Tensor, labels: Tensor, path: str) -> None:
    tensors = {"labels": labels}

    def keep(name: str, _layer: nn.Module, _inputs: object, output: Tensor) -> None:
        tensors[name] = output.to("cpu", copy=True).contiguous()

    hooks = [layer.register_forward_hook(partial(keep, name)) for name, layer in layers.items()]
    model.eval()
    with torch.no_grad():
        model(inputs)
    for hook in hooks:
        hook.remove()
    save_file(tensors, path)


def train(decay: float, images: Tensor, labels: Tensor) -> nn.Sequential:
    model = nn.Sequential(nn.Linear(64, 96), nn.LeakyReLU(), nn.Linear(96, 48), nn.LeakyReLU(), nn.Linear(48, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, weight_decay=decay)
    for _ in range(30):
        for batch in torch.randperm(len(images)).split(50):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
            optimizer.step()
    return model


def main() -> None:
    torch.manual_seed(1)
    digits = load_digits()
    images, labels = torch.tensor(digits.data / 16, dtype=torch.float32), torch.tensor(digits.target)
    seen, unseen = torch.randperm(len(images)).split(1000)
    Path("models").mkdir(exist_ok=True)
    rows = ["id,strategy"]
    for strategy, decay in {"vanilla": 0.0, "l2": 0.01}.items():
        for number in range(6):
            name, model = f"{strategy}-{number}", train(decay, images[seen], labels[seen])
            layers = {"hidden1": model[1], "hidden2": model[3]}
            save_activations(model, layers, images[unseen], labels[unseen], f"models/{name}.safetensors")
            rows.append(f"{name},{strategy}")
    Path("models.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
