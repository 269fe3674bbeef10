"""A pin is what a release gave, as JSON. A later version may add keys to it, and may change nothing."""

import gzip
import json
from collections import Counter


def write_pin(path, value):
    """A pin is never written twice."""
    with path.open("xb") as file:
        file.write(gzip.compress(json.dumps(value, separators=(",", ":")).encode(), mtime=0))


def read_pin(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def changes(now, then, *, in_any_order=False):
    """Where `now` differs from the pin `then`, but for added keys. `in_any_order` applies to lists at every depth."""
    shape = _shape([then])
    return list(_differences(_cut(now, shape, in_any_order), _cut(then, shape, in_any_order), ""))


def changed_rows(now, then):
    """The rows that only one of the two has. A view's rows come in no order, but the lists in a row keep theirs."""
    shape = _shape(then)
    now, then = (Counter(json.dumps(_cut(row, shape, False)) for row in rows) for rows in (now, then))
    return [*(f"gone: {row}" for row in then - now), *(f"new: {row}" for row in now - then)]


def _differences(now, then, path):
    if isinstance(now, dict) and isinstance(then, dict):
        for key in then:
            yield from _differences(now[key], then[key], f"{path}.{key}") if key in now else [f"{path}.{key} is gone"]
    elif isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif now != then:
        yield f"{path} was {then!r}, and is {now!r}"


def _shape(values):
    """The keys that any of the values has, at every depth."""
    if mappings := [value for value in values if isinstance(value, dict)]:
        keys = dict.fromkeys(key for each in mappings for key in each)
        return {key: _shape([each[key] for each in mappings if key in each]) for key in keys}
    elements = [element for value in values if isinstance(value, list) for element in value]
    return _shape(elements) if elements else None


def _cut(value, shape, in_any_order):
    """The value without the keys that the shape lacks. Floats are rounded, as a sum depends on its order."""
    if isinstance(value, list):
        elements = [_cut(element, shape, in_any_order) for element in value]
        return sorted(elements, key=json.dumps) if in_any_order else elements
    if isinstance(value, dict) and shape is not None:
        return {key: _cut(value[key], inner, in_any_order) for key, inner in shape.items() if key in value}
    return round(value, 9) if isinstance(value, float) else value
