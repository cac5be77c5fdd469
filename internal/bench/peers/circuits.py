"""The rivals for circuits.go: PyTorch's LSTM, and boundary vector cells in vectorised NumPy."""

import time
from functools import partial
from typing import Any

import numpy as np
import torch
from peers import Array, fastest
from torch import nn


def train_lstm(path: str, width: int, steps: int) -> dict[str, float]:
    """Return the fastest step of Adam, with oneDNN or without, and the last loss."""
    torch.set_flush_denormal(True)
    saved = {key: torch.from_numpy(values) for key, values in np.load(path).items()}
    inputs, targets = (saved[key].transpose(0, 1).contiguous() for key in ("inputs", "targets"))
    channels, times = inputs.shape[2], []
    for onednn in (True, False):
        before = nn.Sequential(nn.Linear(channels, width), nn.ReLU(inplace=True))
        lstm = nn.LSTM(width, width)
        after = nn.Sequential(nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, channels))
        parameters = list(nn.ModuleList([before, lstm, after]).parameters())
        nn.utils.vector_to_parameters(saved["state"].clone(), parameters)
        optimizer = torch.optim.Adam(parameters, lr=1e-3, fused=True)
        with torch.backends.mkldnn.flags(enabled=onednn, allow_tf32=None):
            for _ in range(steps):
                start = time.perf_counter()
                optimizer.zero_grad()
                loss = nn.functional.mse_loss(after(lstm(before(inputs))[0]), targets)
                loss.backward()
                optimizer.step()
                times.append(time.perf_counter() - start)
    return {"seconds": min(times), "loss": loss.item()}


def ray_lengths(arena: dict[str, Any], bearings: Array, x: Array, y: Array) -> Array:
    """Return bearings x positions. As in package place, a ray that grazes a barrier's end meets it."""
    east, north = np.sin(bearings)[:, None], np.cos(bearings)[:, None]
    single, margin = np.float32, 1e-6 * max(arena["Width"], arena["Height"])
    lengths = np.minimum(
        (single(east > 0) * arena["Width"] - x) / single(east),
        (single(north > 0) * arena["Height"] - y) / single(north),
    )
    lengths = np.abs(lengths, out=lengths)
    across = single(east) * y - single(north) * x
    for barrier in arena["Barriers"]:
        (x0, y0), (x1, y1) = barrier["From"].values(), barrier["To"].values()
        ends = np.sort([east * y0 - north * x0, east * y1 - north * x1], axis=0)
        length = ((x0 - x) * (y1 - y0) - (y0 - y) * (x1 - x0)) / single(east * (y1 - y0) - north * (x1 - x0))
        met = (across >= single(ends[0] - margin)) & (across <= single(ends[1] + margin)) & (length >= 0)
        np.minimum(lengths, length, out=lengths, where=met)
    return lengths


def boundary_rates(arena: dict[str, Any], cells: dict[str, Any], x: Array, y: Array, block: int = 1000) -> Array:
    """Work in float32, in place, on blocks that fit the cache, and skip the rays that a cell ignores."""
    rays, angular = cells["Rays"], cells["AngularWidth"]
    spacing = 2 * np.pi / rays
    reach = int(5.5 * angular / spacing)
    fields = []
    for tuning in cells["Tunings"]:
        width = cells["RadialWidth"] * (1 + tuning["Distance"] / 1830)
        middle = round(tuning["Bearing"] / spacing)
        turns = (np.arange(middle - reach, middle + reach + 1) * spacing - tuning["Bearing"]) / angular
        heights = np.exp(-(turns**2) / 2) * spacing / (2 * np.pi * width * angular)
        fields.append(((middle - reach) % rays, tuning["Distance"], -0.5 / width**2, heights.astype(np.float32)))
    rates = np.empty((len(fields), x.size), np.float32)
    for start in range(0, x.size, block):
        part = slice(start, start + block)
        with np.errstate(divide="ignore", invalid="ignore"):
            lengths = ray_lengths(arena, (np.arange(rays) + 1e-12) * spacing, x[part], y[part])
        lengths = np.concatenate([lengths, lengths[: 2 * reach]])
        work = np.empty((2 * reach + 1, lengths.shape[1]), np.float32)
        for cell, (first, distance, exponent, heights) in enumerate(fields):
            np.subtract(lengths[first : first + len(work)], distance, out=work)
            np.square(work, out=work)
            work *= exponent
            np.dot(heights, np.exp(work, out=work), out=rates[cell, part])
    return rates.T


def grid_of(arena: dict[str, Any], side: int) -> tuple[Array, Array]:
    centres = (np.arange(side, dtype=np.float32) + 0.5) / side
    return np.tile(centres * arena["Width"], side), np.repeat(centres * arena["Height"], side)


def map_boundary_cells(arena: dict[str, Any], cells: dict[str, Any], side: int, ours: str) -> dict[str, float]:
    """Return the time of the best block size, and the largest gap from our map over the peak rate."""
    mapping = partial(boundary_rates, arena, cells, *grid_of(arena, side))
    seconds, rates = min(fastest(partial(mapping, block), 2) for block in (400, 1000)), mapping()
    return {"seconds": seconds, "gap": float(np.abs(rates - np.load(ours)).max() / rates.max())}
