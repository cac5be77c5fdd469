"""Each kind of experiment as a user would script it, from the same experiment file. None draws or saves a report."""

import gzip
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from circuits import boundary_rates, grid_of
from motifs import census_and_scores, on_both_cores
from peers import Array, tuned_births_deaths, tuned_correlation
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.model_selection import train_test_split
from torch import Tensor, nn

Spec = dict[str, Any]


def signature(activations: Array) -> tuple[Array, Array]:
    with np.errstate(divide="ignore", invalid="ignore"):  # silent neurons
        return tuned_births_deaths(np.nan_to_num(tuned_correlation(activations), copy=False, posinf=0))


def read_idx(folder: str, name: str) -> tuple[Array, Array]:
    def read(kind: str, header: int) -> Array:
        return np.frombuffer(gzip.decompress(Path(folder, f"{name}-{kind}-ubyte.gz").read_bytes()), np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8).astype(np.int64)


def train_classifier(spec: Spec, strategy: Spec, rate: float, data: list[Array]) -> tuple[float, Array]:
    """Return the test accuracy, and the signatures of the functional set and then of each of its classes."""
    torch.set_flush_denormal(True)
    x, shown, test, y, shown_labels, test_labels = map(torch.from_numpy, data)
    widths, net = [784, *spec["network"]["hidden"]], nn.Sequential()
    for layer, shape in enumerate(itertools.pairwise(widths)):
        net.extend([nn.Linear(*shape), nn.LeakyReLU(spec["network"]["slope"], inplace=True)])
        if strategy.get("batchnorm"):
            net.append(nn.BatchNorm1d(shape[1]))
        if "rate" in strategy and layer == 0:
            net.append(nn.Dropout(strategy["rate"]))
    net.append(nn.Linear(widths[-1], 10))
    sgd = torch.optim.SGD(net.parameters(), rate, 0.9, weight_decay=strategy.get("lambda", 0), fused=True)
    for _ in range(spec["training"]["epochs"]):
        for batch in torch.randperm(len(x)).split(50):
            sgd.zero_grad()
            nn.functional.cross_entropy(net(x[batch]), y[batch]).backward()
            sgd.step()
    with torch.no_grad():
        neurons = []
        for module in list(net.eval())[:-1]:
            shown = module(shown)
            neurons += [shown] * isinstance(module, nn.LeakyReLU)
        seen = torch.cat(neurons, 1).numpy()
        parts = [seen] + [seen[shown_labels.numpy() == label] for label in range(10)]
        return (net(test).argmax(1) == test_labels).float().mean().item(), np.stack([np.r_[signature(p)] for p in parts])


def mean_purity(rows: Array, labels: Array, trials: int) -> float:
    fits = (KMeans(len(set(labels)), init="random", n_init=1, random_state=t).fit(rows) for t in range(trials))
    return float(np.mean([contingency_matrix(labels, fit.labels_).max(0).sum() / len(rows) for fit in fits]))


def connectomes(path: str) -> float:
    """Run both studies by the method top, at each swept learning rate, and return the mean test accuracy."""
    spec = json.loads(Path(path).read_text())
    source, strategies, count = spec["dataset"], spec["strategies"].values(), spec["networks"]
    (pixels, labels), (test, test_labels) = read_idx(source["path"], "train"), read_idx(source["path"], "t10k")
    used = source["samples"]
    x, shown, y, shown_labels = train_test_split(
        pixels, labels, train_size=used - used // 6, test_size=used // 6, stratify=labels
    )
    data = [part / np.float32(255) for part in (x, shown, test)] + [y, shown_labels, test_labels]
    rates = spec.get("sweep", {}).get("training.rate", [0.01])
    calls = ((spec, strategy, rate, data) for rate in rates for strategy in strategies for _ in range(count))
    accuracies, signatures = zip(*on_both_cores(train_classifier, calls), strict=True)
    studies = []
    for point in np.reshape(signatures, (len(rates), len(strategies), count, 11, -1)):
        groups = [point[:, :, 0], *(point[[0, other], :, 0] for other in range(1, len(point)))]
        groups += [networks[:, 1:].swapaxes(0, 1) for networks in point]
        studies += [(np.concatenate(g), np.arange(len(g)).repeat(count), spec["trials"]) for g in groups]
    on_both_cores(mean_purity, studies)
    return float(np.mean(accuracies))


def tree_data(shape: tuple[int, int], rng: np.random.Generator) -> tuple[Array, Array]:
    x, node = np.full((*shape, 31), -1, np.float32), rng.integers(1, 3, (*shape, 1))
    x[..., :1][node == 1] = 1
    for _ in range(4):
        np.put_along_axis(x, node, 1, -1)
        node = 2 * node + 1 + (rng.random(node.shape) >= 0.7)
    return x, (x[..., 3:7] > 0).astype(np.float32)


def train_side_by_side(x: Array, y: Array, weights: list[Array], epochs: int, rng: np.random.Generator) -> None:
    """Train every seed's tiny network at once, as a stack, and score it after each epoch. Biases are the last row."""

    def forward(rows: Array) -> list[Array]:
        layers = [rows]
        for w in weights:
            layers.append(layers[-1] @ w[:, :-1] + w[:, -1:])
            if w is not weights[-1]:
                np.maximum(layers[-1], 0, out=layers[-1])
        return layers

    velocities, training = [np.zeros_like(w) for w in weights], x.shape[1] * 63 // 100
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(training), training // 20):
            *inputs, logits = forward(x[:, batch])
            error = np.exp(logits - logits.max(2, keepdims=True))
            error = (error / error.sum(2, keepdims=True) - y[:, batch]) * np.float32(0.01 / len(batch))
            for w, velocity, below in reversed(list(zip(weights, velocities, inputs, strict=True))):
                step = np.concatenate([below.mT @ error, error.sum(1, keepdims=True)], 1)
                if below is not inputs[0]:
                    error = error @ w[:, :-1].mT * (below > 0)
                velocity *= 0.6
                velocity -= step
                w += 0.6 * velocity - step
        (forward(x)[-1].argmax(2) == y.argmax(2)).mean(1)


def motifs(path: str) -> float:
    """Train Normal networks on the tree, score their graphs before and after, and return the mean census total."""
    spec, rng = json.loads(Path(path).read_text()), np.random.default_rng(0)
    seeds, widths, census = spec["seeds"], [31, *spec["network"]["hidden"], 4], spec["census"]
    weights = [rng.normal(0, 0.1, (seeds, a + 1, b)).astype(np.float32) for a, b in itertools.pairwise(widths)]
    initial = [w.copy() for w in weights]
    train_side_by_side(*tree_data((seeds, spec["samples"]), rng), weights, spec["training"]["epochs"], rng)
    starts, graphs = np.cumsum([0, *widths]), []
    for snapshot, seed in itertools.product((initial, weights), range(seeds)):
        sizes = [np.abs(w[seed, :-1]) for w in snapshot]
        edges = [np.argwhere(s >= np.quantile(s, 1 - census["density"])) + starts[i : i + 2] for i, s in enumerate(sizes)]
        graphs.append(np.concatenate(edges))
    return float(np.mean([total for total, _ in census_and_scores(graphs, spec["sizes"], census["random"])]))


class Surrogate(nn.Module):
    """A ReLU layer, an LSTM if asked for, depth more ReLU layers, and a linear one."""

    def __init__(self, inputs: int, outputs: int, settings: Spec, lstm: bool) -> None:
        super().__init__()
        width = settings["width"]
        self.hidden = nn.ModuleList([nn.Linear(inputs, width), *[nn.LSTM(width, width, batch_first=True)] * lstm])
        self.hidden.extend(nn.Linear(width, width) for _ in range(settings["depth"]))
        self.output = nn.Linear(width, outputs)

    def activations(self, x: Tensor) -> list[Tensor]:
        layers = [x]
        for layer in self.hidden:
            layers.append(layer(layers[-1])[0] if isinstance(layer, nn.LSTM) else layer(layers[-1]).relu_())
        return layers[1:]

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.activations(x)[-1])


def fit_surrogate(
    inputs: Array, targets: Array, circuit: Array, split: Spec, settings: Spec, lstm: bool
) -> tuple[Surrogate, float, list[float]]:
    """Return the fit, its test error over the baseline's, and its distance from the circuit before and after."""
    torch.set_flush_denormal(True)
    sizes = [split[part] for part in ("training", "validation", "test")]
    (x, held, test), (y, held_targets, test_targets) = (torch.from_numpy(a).split(sizes) for a in (inputs, targets))
    net, error, wanted = Surrogate(x.shape[-1], y.shape[-1], settings, lstm), nn.MSELoss(), signature(circuit)

    @torch.no_grad()
    def distance() -> float:
        ours, at = signature(torch.cat(net.activations(test), -1).flatten(0, -2).numpy()), np.linspace(0, 1, 999)
        quantiles = [[part[(at * (len(part) - 1)).astype(int)] for part in parts] for parts in (ours, wanted)]
        return float(np.linalg.norm(np.diff(quantiles, axis=0)) / np.sqrt(len(at)))

    adam, untrained = torch.optim.Adam(net.parameters(), fused=True), distance()
    for _ in range(settings["epochs"]):
        for batch in torch.randperm(len(x)).split(settings["batch"]):
            adam.zero_grad()
            error(net(x[batch]), y[batch]).backward()
            adam.step()
        with torch.no_grad():
            error(net(held), held_targets)
    baseline = (test_targets - y.flatten(0, -2).mean(0)).square().mean()
    return net, (error(net(test).detach(), test_targets) / baseline).item(), [untrained, distance()]


def spike_counts(sequences: int, bins: int, rng: np.random.Generator) -> Array:
    seconds, counts = sequences * bins, []
    for rate in np.maximum(1, rng.poisson(10, 16)) / 2:
        times = rng.standard_exponential((2, int(1.05 * rate * seconds))).sum(0).cumsum() / (2 * rate)
        counts.append(np.bincount(times.astype(int), minlength=seconds)[:seconds])
    return np.stack(counts, 1, dtype=np.float32).reshape(sequences, bins, 16)


def simulate(counts: Array, width: int, split: Spec, seed: int) -> tuple[Array, Array]:
    """Return the complex circuit's noisy targets, and its hidden neurons on the test sequences."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    f, n, sizes = nn.functional, split["training"], [16, *[width] * 5, 16]
    curves: list[Any] = [f.relu, f.elu, f.silu, f.celu, f.sigmoid, f.tanh, *map(nn.LeakyReLU, (0.1, 0.2, 0.3))]
    apart = (torch.arange(width)[:, None] - torch.arange(width)).abs()

    def sparse(rows: int, columns: int, mean: Tensor | int = 0) -> Tensor:
        return (torch.randn(rows, columns) + mean) * (torch.rand(rows, columns) < 0.5)

    def z(rates: Tensor) -> Tensor:
        mean = rates[:, :n].mean(1, keepdim=True)
        scale = (n - 1) ** 0.5 / (rates[:, :n] - mean).norm(dim=1, keepdim=True)
        return (rates - mean).mul_(scale.nan_to_num_(posinf=0)).clamp_(-(n - 1) / n**0.5, (n - 1) / n**0.5)

    chain = [(sparse(b, a), torch.randn(b, 1)) for a, b in itertools.pairwise(sizes)]
    side = {layer: sparse(width, width) for layer in (1, 3, 4)}
    side[2] = sparse(width, width, apart / width - 1) * (apart > 0)
    late, outputs, hidden = dict.fromkeys((1, 2), torch.zeros(width, len(counts))), [], []
    for spikes in torch.from_numpy(counts).permute(1, 2, 0):
        rates = [spikes]
        for layer, (weights, bias) in enumerate(chain):
            drive = torch.addmm(bias, weights, rates[-1])
            if layer in side:
                drive.addmm_(side[layer], late[layer] if layer in late else rates[-2])
            rates.append(torch.cat([curve(rows) for curve, rows in zip(curves, drive.tensor_split(9), strict=True)]))
        late = {1: z(rates[5]), 2: z(rates[3])}
        outputs.append(z(rates[6]).T)
        hidden.append(torch.cat([r[:, -split["test"] :] for r in rates[1:6]]).T)
    targets = torch.stack(outputs, 1)
    return (targets + 0.01 * torch.randn_like(targets)).numpy(), torch.cat(hidden).numpy()


def circuits(path: str) -> float:
    """Fit both families to each circuit, compare the connectomes, and return the mean error over the baseline's."""
    spec = json.loads(Path(path).read_text())
    split = spec["sequences"]
    counts = spike_counts(sum(split.values()), spec["bins"], np.random.default_rng(0))
    data = on_both_cores(simulate, ((counts, c["width"], split, i) for i, c in enumerate(spec["circuits"].values())))
    families = spec["surrogates"].items()
    calls = ((counts, *circuit, split, settings, name == "lstm") for name, settings in families for circuit in data)
    return float(np.mean([ratio for _, ratio, _ in on_both_cores(fit_surrogate, calls)]))


def place_cells(path: str, arenas: list[Spec]) -> float:
    """Fit a surrogate in the empty arena, map all arenas, decode in the last, and return the mean SSIM in the first."""
    spec, rng, extent = json.loads(Path(path).read_text()), np.random.default_rng(0), arenas[0]["Width"]
    split, side = spec["positions"], spec["arena"]["grid"]
    tunings = [{"Distance": extent * rng.random(), "Bearing": 2 * np.pi * rng.random()} for _ in range(100)]
    cells = {"Tunings": tunings, "RadialWidth": 366, "AngularWidth": 0.2, "Rays": 360}
    scatter, visited = (extent * rng.random((2, n), np.float32) for n in (sum(split.values()), 1200))
    places = [(arenas[0], scatter), *((arena, grid_of(arena, side)) for arena in arenas), (arenas[-1], visited)]
    inputs, *boundary = on_both_cores(boundary_rates, ((arena, cells, *at) for arena, at in places))
    wiring = (1e4 * rng.normal(1, 1, (100, 10)) * (rng.random((100, 10)).argsort(0) < 15)).astype(np.float32)
    thresholds, mean, std = 0.8 * (boundary[0] @ wiring).max(0), inputs.mean(0), inputs.std(0)
    targets, *truth = (np.maximum(0, rates @ wiring - thresholds) for rates in (inputs, *boundary))
    circuit = np.hstack([inputs, targets])[-split["test"] :]
    net, _, _ = fit_surrogate(np.ascontiguousarray((inputs - mean) / std), targets, circuit, split, spec["surrogate"], False)
    with torch.no_grad():
        predicted = [net(torch.from_numpy((rates - mean) / std)).numpy() for rates in boundary]
    for maps, rates in (predicted[-2], predicted[-1]), (truth[-2], truth[-1]), (truth[-2], predicted[-1]):
        raised, ones = np.maximum(maps, 0) + 1e-3, np.ones((len(rates), 1), np.float32)
        poisson = np.c_[np.maximum(rates, 0) + 1e-3, ones], np.c_[np.log(raised), -raised.sum(1)].T
        for observed, model in poisson, (np.c_[rates, ones], np.c_[maps, -(maps**2).sum(1) / 2].T):
            for steps in np.array_split(observed, 40):
                (steps @ model).argmax(1)
    a, b = (np.stack(maps[:-1]).swapaxes(1, 2).copy() for maps in (truth, predicted))
    peak, ma, mb = np.maximum(a.max(2), b.max(2)) ** 2, a.mean(2), b.mean(2)
    structure = (2 * ((a * b).mean(2) - ma * mb) + 9e-4 * peak) / (a.var(2) + b.var(2) + 9e-4 * peak)
    return float(((2 * ma * mb + 1e-4 * peak) / (ma**2 + mb**2 + 1e-4 * peak) * structure)[0].mean())
