"""Write files of every format, and read them as a Python user would."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import safetensors.torch
import scipy.io
import scipy.sparse
import torch
from peers import Array, fastest


def write(name: str) -> None:
    rng = np.random.default_rng(1)
    relu = np.maximum(rng.standard_normal((10_000, 2_500), dtype=np.float32), 0)
    match name:
        case "full.csv":
            pl.from_numpy(rng.standard_normal((51_000, 500))).write_csv(name)
        case "short.csv":
            pl.from_numpy(rng.standard_normal((51_000, 500))).write_csv(name, float_precision=5)
        case "series.tsv.gz":
            pd.DataFrame(rng.standard_normal((4_000, 400))).add_prefix("r").to_csv(name, sep="\t", index=False)
        case "savetxt.txt":
            np.savetxt(name, rng.standard_normal((4_000, 400)))
        case "edges.txt":
            keys = rng.permutation(np.unique(rng.integers(0, 10**12, 20_000_000)))
            i, j = np.divmod(keys[keys // 10**6 < keys % 10**6], 10**6)
            edges = pl.DataFrame({"i": i, "j": j, "w": rng.random(i.size)})
            edges.write_csv(name, separator=" ", include_header=False, float_precision=6)
        case "graphs":
            Path(name).mkdir()
            for k in range(200):
                np.save(f"{name}/{k}.npy", rng.random((384, 384), dtype=np.float32))
        case "plain.npy":
            np.save(name, relu)
        case "half.npy":
            np.save(name, relu.astype(np.float16))
        case "stored.npz":
            np.savez(name, x=relu)
        case "deflated.npz":
            np.savez_compressed(name, x=relu[:2_500])
        case "deflated.mat":
            scipy.io.savemat(name, {"x": relu[:2_500].astype(np.float64)}, do_compression=True)
        case "brain.safetensors":
            safetensors.torch.save_file({"x": torch.from_numpy(relu).bfloat16()}, name)
        case "tensor.pt":
            torch.save(torch.from_numpy(relu), name)


def adjacency(columns: list[Array]) -> Array:
    """Merge repeated pairs, as any use of an edge list must, and return the weights."""
    i, j, w = columns
    return scipy.sparse.csr_array((w, (i, j))).data


READERS: dict[str, Callable[[str], Any]] = {
    "pandas": lambda name: pd.read_csv(name, sep="\t" if ".tsv" in name else ",").to_numpy(),
    "Polars": lambda name: pl.read_csv(name, separator="\t" if ".tsv" in name else ",").to_numpy(),
    "pandas and SciPy": lambda name: adjacency(
        [c.to_numpy() for _, c in pd.read_csv(name, sep=" ", header=None).items()]
    ),
    "Polars and SciPy": lambda name: adjacency(
        [c.to_numpy() for c in pl.read_csv(name, separator=" ", has_header=False)]
    ),
    "np.loadtxt": np.loadtxt,
    "np.load": lambda name: np.load(name).astype(np.float32, copy=False),
    "np.load of each": lambda name: [np.load(path) for path in Path(name).iterdir()],
    "np.load of a key": lambda name: np.load(name)["x"],
    "scipy.io.loadmat": lambda name: scipy.io.loadmat(name)["x"],
    "safetensors": lambda name: safetensors.torch.load_file(name)["x"].float(),
    "torch.load": torch.load,
}


def read(name: str, reader: str, runs: int) -> dict[str, float]:
    last: list[Any] = []

    def work() -> None:
        last.clear()
        last.append(READERS[reader](name))

    seconds = fastest(work, runs)
    return {"seconds": seconds, "sum": float(np.abs(np.asarray(last[0])).sum(dtype=np.float64))}
