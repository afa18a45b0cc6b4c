"""The experiments of a config: `main`, named variants, a grid, a learning curve, and their tuning seeds."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from smtflow.experiment.config_file import Location
from smtflow.experiment.layers import Layer, file_layer, make_layer, resolve
from smtflow.experiment.store import RESERVED_NAMES
from smtflow.settings.config import Config

MAIN = "main"
MAX_EXPERIMENTS = 1000
_NAME = re.compile(r"\w[\w.,=+-]{0,199}")

Variant = tuple[str, list[Layer]]


def _setting(layers: Sequence[Layer], key: str) -> tuple[Any, Layer]:
    """The last value given to a top-level key, and the layer that gives it."""
    layer = next((layer for layer in reversed(layers) if key in layer.values), layers[0])
    return layer.values.get(key), layer


def _check_count(count: int, layer: Layer, key: str) -> None:
    if count > MAX_EXPERIMENTS:
        message = (
            f"this makes {count:,} experiments, over the limit of {MAX_EXPERIMENTS:,}. Use fewer values."
        )
        raise layer.document.error(message, (key,))


def _named(layers: Sequence[Layer]) -> Iterator[Variant]:
    variants: dict[str, list[Layer]] = {}
    for layer in (layer for layer in layers if "experiments" in layer.values):
        named = layer.values["experiments"]
        if not isinstance(named, dict | None):
            example = "`trigram: {lm: {order: 3}}`"
            raise layer.document.error(f"give each experiment a name, as in {example}.", ("experiments",))
        if not named:
            variants = {}
        for name, values in (named or {}).items():
            location = ("experiments", name)
            if not _NAME.fullmatch(str(name)) or str(name).lower() in {MAIN, *RESERVED_NAMES}:
                rule = f"Use letters, digits and `_.-`, and none of: {', '.join([MAIN, *RESERVED_NAMES])}."
                raise layer.document.error(f"{name!r} cannot name an experiment's folder. {rule}", location)
            variants.setdefault(str(name), []).append(make_layer(values, layer.document, location))
    yield from variants.items()


def _axes(values: Any, layer: Layer, location: Location) -> Iterator[tuple[str, list]]:
    if isinstance(values, dict):
        for key, inner in values.items():
            yield from _axes(inner, layer, (*location, key))
    elif isinstance(values, list) and values and len(location) > 1:
        yield ".".join(map(str, location[1:])), values
    else:
        raise layer.document.error(
            "a grid gives each key a list, as in `grid: {lm.order: [3, 4]}`.", location
        )


def _label(value: Any, position: int) -> str:
    """A value as part of a folder's name, or its place in the list if it cannot be one."""
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if re.fullmatch(r"[\w.,-]{1,40}", text) else str(position + 1)


def _grid(layers: Sequence[Layer]) -> Iterator[Variant]:
    values, layer = _setting(layers, "grid")
    if not values:
        return
    axes = dict(_axes(values, layer, ("grid",)))
    _check_count(prod(map(len, axes.values())), layer, "grid")
    short = [key.rpartition(".")[2] for key in axes]
    names = short if len(set(short)) == len(short) else list(axes)
    for point in product(*map(enumerate, axes.values())):
        labels = (f"{name}={_label(value, at)}" for name, (at, value) in zip(names, point, strict=True))
        settings = {key: value for key, (_, value) in zip(axes, point, strict=True)}
        yield "+".join(labels), [make_layer(settings, layer.document, ("grid",))]


def _whole_numbers(values: Any, layer: Layer, key: str, example: str) -> list[int]:
    if not (isinstance(values, list) and all(re.fullmatch(r"[0-9][0-9_]{0,17}", str(v)) for v in values)):
        raise layer.document.error(f"`{key}` takes whole numbers, as in {example}.", (key,))
    return list(dict.fromkeys(int(str(value).replace("_", "")) for value in values))


def _learning_curve(layers: Sequence[Layer]) -> Iterator[Variant]:
    values, layer = _setting(layers, "learning_curve")
    for pairs in _whole_numbers(values or [], layer, "learning_curve", "`learning_curve: [1000, 10000]`"):
        yield (
            f"pairs={pairs}",
            [make_layer({"prepare.train_size": pairs}, layer.document, ("learning_curve",))],
        )


def _with_seed(config: Config, seed: int) -> Config:
    return config.model_copy(update={"tune": config.tune.model_copy(update={"seed": seed})})


def _seeded(configs: list[tuple[str, Config]], layers: Sequence[Layer]) -> Iterator[tuple[str, Config]]:
    """Each experiment keeps its name for its first seed."""
    values, layer = _setting(layers, "seeds")
    is_list = isinstance(values, list)
    numbers = _whole_numbers(
        values if is_list else [values or 1], layer, "seeds", "`seeds: 3` or `[1, 2, 3]`"
    )
    count = len(numbers) if is_list else numbers[0]
    if count == 0:
        raise layer.document.error("an experiment needs a seed. Give at least one.", ("seeds",))
    _check_count(count * len(configs), layer, "seeds")
    for name, config in configs:
        seeds = numbers if is_list else range(config.tuning_seed, config.tuning_seed + count)
        yield name, _with_seed(config, seeds[0]) if is_list else config
        yield from ((f"{name}+seed={seed}", _with_seed(config, seed)) for seed in seeds[1:])


def load_experiments(path: Path, overrides: Sequence[Layer] = ()) -> dict[str, Config]:
    """Each experiment's resolved config. The overrides change the file's settings; a variant's come last."""
    layers = [file_layer(path), *overrides]
    variants = [(MAIN, []), *_named(layers), *_grid(layers), *_learning_curve(layers)]
    configs = [(name, resolve([*layers, *own], path.absolute().parent)) for name, own in variants]
    experiments: dict[str, Config] = {}
    for name, config in _seeded(configs, layers):
        # Some file systems do not tell capitals apart.
        if any(name.lower() == earlier.lower() for earlier in experiments):
            raise layers[0].document.error(f"two experiments would be called {name}. Rename or remove one.")
        experiments[name] = config
    return experiments
