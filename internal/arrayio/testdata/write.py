"""Write the files of testdata/written as NumPy, SciPy, pandas, PyTorch and safetensors save them.

Run it from this folder. Unless its name says otherwise, each holds MATRIX.
"""

import argparse
import collections
import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch
import scipy.io
import scipy.sparse
import torch

MATRIX = np.array([[1, 2, 3, 4], [50, 60, 70, 80], [9, 0, 11, 120]], dtype=np.float64)
STACK = np.arange(24, dtype=np.float64).reshape(2, 3, 4)


class Command:
    """An object whose pickle runs a command when Python loads it."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return os.system, ("touch executed",)


def write_numpy() -> None:
    for kind in ["<f2", "<f4", ">f4", ">f8", "i1", "u1", ">i2", "<u2", "<i4", "<u4", ">i8", "<u8"]:
        name = kind.replace("<", "little-").replace(">", "big-")
        np.save(f"matrix-{name}.npy", MATRIX.astype(kind))
    np.save("matrix-fortran.npy", np.asfortranarray(MATRIX))
    with Path("matrix-version3.npy").open("wb") as f:
        np.lib.format.write_array(f, MATRIX, version=(3, 0))
    np.savez("matrix-stored.npz", m=MATRIX, labels=np.array(["a", "bé", "c"]), rate=0.5)
    np.savez_compressed("matrix-deflated.npz", m=np.asfortranarray(MATRIX.astype(">f4")))
    np.savez("several.npz", z=MATRIX, a=np.asfortranarray(STACK), ragged=np.array([[1], [2, 3]], dtype=object))
    np.save("objects.npy", np.array([[1], [2, 3]], dtype=object))
    np.save("complex.npy", MATRIX.astype(complex))
    np.save("records.npy", np.zeros(2, dtype=[("a", "f4"), ("b", "i4")]))
    np.savetxt("matrix-savetxt.txt", MATRIX, header="made by\nsavetxt")
    np.savetxt("matrix-savetxt.csv.gz", MATRIX, delimiter=",")
    Path("python.pkl").write_bytes(pickle.dumps(Command()))


def write_scipy() -> None:
    scipy.io.savemat("matrix-plain.mat", {"m": MATRIX, "note": "text", "tr": 2.0})
    scipy.io.savemat("matrix-deflated.mat", {"a_longer_name": MATRIX.astype(np.int16)}, do_compression=True)
    scipy.io.savemat("matrix-sparse.mat", {"m": scipy.sparse.csc_array(MATRIX)}, do_compression=True)
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_array(MATRIX))
    cells = np.empty(2, dtype=object)
    cells[:] = [STACK[0], MATRIX]
    scipy.io.savemat(
        "several.mat",
        {"stack": STACK, "study": {"pad": np.ones((9, 9)), "fc": MATRIX}, "cells": cells, "z": MATRIX * 1j},
        do_compression=True,
    )


def write_pandas() -> None:
    frame = pd.DataFrame(MATRIX)
    frame.to_csv("matrix-pandas.csv")
    frame.to_csv("matrix-pandas-no-index.csv", index=False)
    frame.astype(int).to_csv("matrix-pandas-integers.tsv", sep="\t")
    frame.columns = pd.Index(["left, front", 'the "core"', "c", "d"])
    frame.index = pd.Index(["x", "y", "z"], name="Node")
    frame.to_csv("matrix-named.csv", sep=";", decimal=",", encoding="utf-16")


def write_torch() -> None:
    m = torch.tensor(MATRIX)
    torch.save(m.bfloat16(), "matrix-bfloat16.pt")
    torch.save(torch.nn.Parameter(m.half()), "matrix-parameter.pt", pickle_protocol=4)
    wide = torch.zeros(9, 5)
    wide[1::2, 2:] = m.T
    torch.save(wide[1::2, 2:].T, "matrix-strided.pt")
    torch.save(
        {"m": wide[1::2, 2:].T, "step": torch.tensor(3)}, "matrix-legacy.pth", _use_new_zipfile_serialization=False
    )
    torch.save({"m": m, "payload": Command()}, "matrix-with-command.pt")
    model = torch.nn.Sequential(collections.OrderedDict(z=torch.nn.Linear(2, 2), a=torch.nn.Linear(2, 2)))
    hooks = collections.defaultdict(list, fc=[m, torch.tensor(STACK)])
    torch.save({"model": model.state_dict(), "args": argparse.Namespace(rate=1), "hooks": hooks}, "several.pt")
    torch.save(model, "module.pt")
    safetensors.torch.save_file({"m": m.bfloat16(), "labels": torch.arange(3)}, "matrix-bfloat16.safetensors")
    safetensors.torch.save_file({"layer10": m.half(), "layer2": torch.tensor(STACK)}, "several.safetensors")


if __name__ == "__main__":
    torch.manual_seed(1)
    Path("written").mkdir(exist_ok=True)
    os.chdir("written")
    write_numpy()
    write_scipy()
    write_pandas()
    write_torch()
