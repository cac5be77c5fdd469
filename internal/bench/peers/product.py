"""OpenBLAS's matrix product, through NumPy."""

import numpy as np
from peers import fastest


def multiply(n: int, precision: str, transposed: bool) -> dict[str, float]:
    x, y, z = ((np.arange(n * n) % period / period).astype(precision).reshape(n, n) for period in (101, 103, 1))
    seconds = fastest(lambda: np.matmul(x.T if transposed else x, y, out=z))
    return {"seconds": seconds, "norm": float(np.linalg.norm(z.astype(np.float64)))}
