"""Write lstm.json: a few steps of Adam on a small LSTM network, by PyTorch in double precision."""

import json
from pathlib import Path

import torch
from torch import nn


def flat(*tensors: torch.Tensor) -> list[float]:
    return [float(f"{v:.8g}") for t in tensors for v in t.flatten().tolist()]


def main() -> None:
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float64)
    first, lstm, second, last = nn.Linear(3, 5), nn.LSTM(5, 5, batch_first=True), nn.Linear(5, 5), nn.Linear(5, 2)
    modules = nn.Sequential(first, nn.ReLU(), lstm, second, nn.ReLU(), last)
    inputs, targets = 3 * torch.randn(4, 6, 3), torch.randn(4, 6, 2)
    start, losses = flat(*modules.parameters()), []
    optimizer = torch.optim.Adam(modules.parameters(), lr=0.02)
    for _ in range(5):
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(last(second(lstm(first(inputs).relu())[0]).relu()), targets)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    reference = {
        "names": list(modules.state_dict()),
        "inputs": flat(inputs),
        "targets": flat(targets),
        "start": start,
        "losses": losses,
        "end": flat(*modules.parameters()),
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(reference) + "\n")


if __name__ == "__main__":
    main()
