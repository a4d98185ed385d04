"""Ways of damaging a file, both blindly and within its format."""

import io
import json
import pickle
import re
import zipfile
from contextlib import suppress

import numpy as np
import scipy.io
from safetensors.numpy import load, save

NUMBERS = [0, -1, 1, 2, 255, 40_000, 2**31, 2**63, 10**400, 1e-30, 1e7, 1e30, 1e300, np.nan, np.inf]
VALUES = [*NUMBERS, None, True, "", "x", "../x", "\0", "\ud800", [], [[]], [None], [0, 0, 0], {}, {"": 0}]


def mutated(content, suffix, rng):
    if suffix == ".mat":  # only within the format: the parser is scipy's, and other damage can crash it
        return _matlab(content, rng)
    if rng.random() < 0.7:
        if suffix == ".json":
            return json.dumps(_tree(json.loads(content), rng)).encode()
        if suffix == ".pkl":
            return pickle.dumps(_tree(pickle.loads(content), rng))
        if suffix == ".npy":
            np.save(file := io.BytesIO(), _array(np.load(io.BytesIO(content)), rng))
            return file.getvalue()
        if suffix == ".safetensors":
            header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"][
                "ohda"
            ]
            return save(load(content), {"ohda": json.dumps(_tree(json.loads(header), rng))})
        if suffix in (".npz", ".sh3f"):
            return _archive(content, rng)
        if numbers := list(re.finditer(rb"-?\d+(\.\d+)?", content[: rng.choice([2000, None])])):
            start, end = rng.choice(numbers).span()
            return content[:start] + str(rng.choice(NUMBERS)).encode() + content[end:]
    start = rng.randrange(min(len(content), rng.choice([300, len(content)])))
    end = start + rng.choice([1, 1, 4, 30, len(content)])
    part = content[start:end]
    instead = rng.choice([b"", 2 * part, rng.randbytes(len(part)), b"\xff" * len(part), b"\0" * len(part)])
    return content[:start] + instead + content[end:]


def _tree(value, rng):
    if isinstance(value, np.ndarray) and rng.random() < 0.8:
        return _array(value, rng)
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = _tree(value[key], rng)
    return value


def _array(array, rng):
    if array.size and array.dtype.kind in "iuf" and rng.random() < 0.5:
        array = array.astype(rng.choice([array.dtype, np.float64]))
        with np.errstate(all="ignore"):
            array.flat[rng.randrange(array.size)] = np.array(
                rng.choice([n for n in NUMBERS if n != 10**400]), float
            ).astype(array.dtype)
        return array
    rows = np.atleast_1d(array)
    return rng.choice(
        [
            rows[:0],
            rows[:1],
            rows[1:],
            rows.T,
            rows.ravel(),
            rows[None],
            rows.astype(str),
            np.zeros(()),
            np.zeros_like(rows),
        ]
    )


def _matlab(content, rng):
    while True:
        variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
        variables = _tree({name: value for name, value in variables.items() if name[0] != "_"}, rng)
        with suppress(Exception):  # MATLAB has no such value
            scipy.io.savemat(file := io.BytesIO(), variables)
            return file.getvalue()


def _archive(content, rng):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            member = old.read(name)
            new.writestr(name, mutated(member, name[name.rfind(".") :], rng) if name == chosen else member)
    return file.getvalue()
