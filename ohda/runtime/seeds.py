"""Random streams named by what they are for, so that no result depends on the order of work."""

import hashlib

import numpy as np


def random_stream(*key: int | str) -> np.random.Generator:
    """The same key, such as `(data_seed, "augment", room.id, variant)`, gives the same stream."""
    return np.random.default_rng(int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=16).digest()))
