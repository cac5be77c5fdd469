"""Write files of every format, and read them as a skilled Python user would."""

import gzip
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import safetensors.torch
import scipy.io
import scipy.sparse
import torch
from peers import Array, tuned_births_deaths


def write_activations(names: list[str], samples: int, neurons: int) -> None:
    """Arrays hold a ReLU layer, half of it zeros, and text holds a signal."""
    rng = np.random.default_rng(1)
    signal = rng.standard_normal((samples, neurons)) + rng.standard_normal((samples, 1)) * rng.random(neurons)
    relu = np.maximum(signal, 0).astype(np.float32)
    table = pl.from_numpy(signal, orient="row")
    for name in names:
        match name:
            case "plain.npy":
                np.save(name, relu)
            case "batches":
                Path(name).mkdir(exist_ok=True)
                for k, batch in enumerate(np.array_split(relu, 199)):
                    np.save(f"{name}/{k}.npy", batch)
            case "half.npy":
                np.save(name, relu.astype(np.float16))
            case "stored.npz":
                np.savez(name, x=relu)
            case "deflated.npz":
                np.savez_compressed(name, x=relu)
            case "brain.safetensors":
                safetensors.torch.save_file({"x": torch.from_numpy(relu).bfloat16()}, name)
            case "tensor.pt":
                torch.save(torch.from_numpy(relu), name)
            case "plain.mat" | "deflated.mat":
                scipy.io.savemat(name, {"x": relu.astype(np.float64)}, do_compression=name == "deflated.mat")
            case "full.csv":
                table.write_csv(name)
            case "short.csv":
                table.write_csv(name, float_precision=5)
            case "blanks.txt":
                table.write_csv(name, separator=" ", include_header=False, float_scientific=True, float_precision=7)
            case "series.tsv.gz":
                Path(name).write_bytes(gzip.compress(table.write_csv(separator="\t").encode(), 6))


def write_edges(nodes: int, rows: int) -> None:
    """Write distinct pairs in no order."""
    rng = np.random.default_rng(1)
    keys = rng.choice(nodes * (nodes - 1) // 2, rows, replace=False)
    j = ((1 + np.sqrt(1 + 8 * keys)) / 2).astype(np.int64)
    edges = pl.DataFrame({"i": keys - j * (j - 1) // 2, "j": j, "w": rng.random(rows)})
    edges.write_csv("edges.txt", separator=" ", include_header=False, float_precision=6)


def polars_table(name: str) -> pl.DataFrame:
    separator = "\t" if ".tsv" in name else "," if ".csv" in name else " "
    return pl.read_csv(name, separator=separator, has_header=separator != " ")


READERS: dict[str, Callable[[str], Array]] = {
    "np.load, mapped": lambda name: np.load(name, mmap_mode="r"),
    "np.load of each": lambda name: np.concatenate([np.load(path) for path in Path(name).iterdir()]),
    "np.load and PyTorch": lambda name: torch.from_numpy(np.load(name, mmap_mode="c")).float().numpy(),
    "np.load": lambda name: np.load(name)["x"],
    "safetensors": lambda name: safetensors.torch.load_file(name)["x"].float().numpy(),
    "torch.load, mapped": lambda name: torch.load(name, mmap=True).numpy(),
    "loadmat": lambda name: scipy.io.loadmat(name)["x"],
    "pandas": lambda name: pd.read_csv(name).to_numpy(),
    "Polars": lambda name: polars_table(name).to_numpy(),
}


def correlation(x: Array) -> Array:
    """Take the means out after the product, which spares a copy."""
    sums = (np.ones(len(x), x.dtype) @ x).astype(np.float64)
    scatter = x.T @ x - np.outer(sums, sums) / len(x)
    norms = np.sqrt(np.diag(scatter))
    return np.abs(scatter / np.outer(norms, norms))


def adjacency(name: str) -> Array:
    i, j, w = (column.to_numpy() for column in polars_table(name))
    graph = np.zeros((j.max() + 1,) * 2)
    graph[i, j] = graph[j, i] = w
    return graph


def births(name: str, reader: str) -> float:
    graph = adjacency(name) if name == "edges.txt" else correlation(READERS[reader](name))
    return float(tuned_births_deaths(graph)[0].sum())


def inspect_activations(name: str) -> float:
    """Find the gaps, the constant neurons, the negatives and the range."""
    x = np.load(name, mmap_mode="r")
    lows, highs = x.min(0), x.max(0)
    assert np.isfinite([lows, highs]).all() and (lows < highs).all() and np.count_nonzero(x < 0) == 0
    return float(highs.max())


def inspect_edges(name: str, reader: str) -> float:
    """Merge repeated pairs, as any use of an edge list must, and find the greatest weight."""
    if reader == "pandas":
        i, j, w = (column.to_numpy() for _, column in pd.read_csv(name, sep=" ", header=None).items())
    else:
        i, j, w = (column.to_numpy() for column in polars_table(name))
    return float(scipy.sparse.csr_array((w, (i, j))).data.max())
