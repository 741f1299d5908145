"""Find, check, convert and load the folder of a Whisper model.

A folder is either as the hub publishes it, or already converted for CTranslate2. The speech runtime is imported only
when a model is converted or loaded, so asking whether there is one costs nothing.
"""

import json
import math
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.workers import available_cores

DEFAULT_MODEL = Path(__file__).parent.parent / "model"
"""The converted model that a bundle carries, or that bootstrap.py fetched."""

_PUBLISHED_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
_CONVERTED_FILES = ("model.bin", "config.json", "tokenizer.json")
_TENSOR_TYPES = {"F32": "<f4", "F16": "<f2"}
_CPU_SECONDS_PER_PARAMETER = 4e-8  # whisper-base takes about three seconds for a chunk.
_NO_RUNTIME = Message(
    "The speech model cannot run without its runtime. "
    'Add it in the program\'s source folder with: pip install ".[speech]"'
)
_NO_MODEL = Message(
    "No speech model is installed, so only the pauses were checked. "
    "To check the words too, choose a folder that holds openai/whisper-base (--model FOLDER)."
)


def has_runtime() -> bool:
    """Return whether the libraries of the `speech` extra are installed."""
    return all(find_spec(name) for name in ("ctranslate2", "tokenizers"))


def default_model() -> Path | None:
    """Return the folder of the model that came with the program, if it is there and can run."""
    return DEFAULT_MODEL if (DEFAULT_MODEL / "model.bin").is_file() and has_runtime() else None


def model_hint() -> Message:
    """Return the line that says how to add the model, for when there is no default model."""
    return _NO_MODEL if has_runtime() else _NO_RUNTIME


def check_model(folder: Path) -> None:
    """Raise `InputError` if the runtime or one of a model's files is missing. This reads no weights."""
    if not has_runtime():
        raise InputError("no_speech_runtime", _NO_RUNTIME)
    if not folder.is_dir():
        raise _unusable(folder, Message("there is no such folder"))
    needed = _CONVERTED_FILES if _is_converted(folder) else _PUBLISHED_FILES
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise _unusable(folder, Message("it lacks {files}", files=", ".join(missing)))


def listener_name(folder: Path, language: str) -> str:
    """Return what tells one model's hearing from another's, without a path that a work file would give away."""
    return f"{_weights(folder).stat().st_size}-{language}"


def seconds_to_hear(folder: Path, chunk_count: int) -> float:
    """Return a rough estimate of how long a model needs for this many chunks on this PC."""
    parameters = _weights(folder).stat().st_size / (1 if _is_converted(folder) else 4)
    return chunk_count * _CPU_SECONDS_PER_PARAMETER * parameters / math.pow(available_cores(), 0.75)


def load_model(folder: Path, workers: int, threads_per_worker: int) -> tuple[Any, Any]:
    """Return a `ctranslate2` Whisper model and its tokenizer. Nothing is written into the folder."""
    check_model(folder)
    try:
        import ctranslate2
        import tokenizers
    except (ImportError, OSError) as error:
        message = Message("The speech model's runtime does not start on this PC: {reason}", reason=str(error))
        raise InputError("no_speech_runtime", message) from error

    with tempfile.TemporaryDirectory(prefix="cpcer-model-") as scratch:
        converted = folder if _is_converted(folder) else Path(scratch, "model")
        if converted != folder:
            convert_model(folder, converted)
        try:
            tokenizer = tokenizers.Tokenizer.from_str((converted / "tokenizer.json").read_text("utf-8"))
            model = ctranslate2.models.Whisper(
                str(converted),
                compute_type="float32" if _is_tiny(converted) else "int8",
                inter_threads=workers,
                intra_threads=threads_per_worker,
            )
        except Exception as error:  # The tokenizers library raises nothing more specific.
            raise _damaged(folder, error) from error
    return model, tokenizer


def convert_model(source: Path, target: Path) -> None:
    """Write the hub's model in `source` to the folder `target` in CTranslate2's format, with 8-bit weights."""
    try:
        spec = _whisper_spec(source)
        spec.validate()
        spec.optimize(quantization="int8")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(source, error) from error
    target.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    spec.save(str(target))


def _weights(folder: Path) -> Path:
    return folder / ("model.bin" if _is_converted(folder) else "model.safetensors")


def _is_converted(folder: Path) -> bool:
    return (folder / "model.bin").is_file()


def _is_tiny(converted: Path) -> bool:
    """Return whether this is whisper-tiny, which writes nonsense with 8-bit arithmetic.

    A converted folder does not state the model's size, but only whisper-tiny has four layers of six heads.
    """
    heads = json.loads((converted / "config.json").read_bytes())["alignment_heads"]
    return bool(max(head for _, head in heads) < 6 and max(layer for layer, _ in heads) < 4)


def _unusable(folder: Path, reason: Message) -> InputError:
    message = Message(
        "“{folder}” is not a usable speech model: {reason}. Choose the folder of a Whisper model, "
        "either as the hub publishes it (model.safetensors) or converted for CTranslate2 (model.bin).",
        folder=str(folder),
        reason=reason,
    )
    return InputError("unusable_model", message)


def _damaged(folder: Path, error: Exception) -> InputError:
    reason = Message("its files are damaged or belong to another kind of model ({detail})", detail=str(error)[:200])
    return _unusable(folder, reason)


def _read_tensors(path: Path) -> dict[str, Any]:
    """Map a safetensors file: the length of a JSON header, the header, and then the arrays that it describes."""
    import numpy as np

    content = np.memmap(path, np.uint8, mode="r")
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:header_end].tobytes())
    header.pop("__metadata__", None)
    arrays = np.asarray(content[header_end:])
    return {
        name.removeprefix("model."): arrays[slice(*entry["data_offsets"])]
        .view(_TENSOR_TYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in header.items()
    }


def _whisper_spec(source: Path) -> Any:
    """Fill CTranslate2's description of a Whisper model from the hub's files."""
    import numpy as np
    from ctranslate2.specs import WhisperSpec

    config, generation, tokenizer = (json.loads((source / name).read_bytes()) for name in _PUBLISHED_FILES[1:])
    if config.get("model_type") != "whisper":
        raise ValueError(f"model_type: {config.get('model_type')}")
    tensors = _read_tensors(source / "model.safetensors")

    def tensor(name: str) -> Any:
        return tensors[name].astype(np.float32)

    def set_norm(norm: Any, name: str) -> None:
        norm.gamma, norm.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def set_linear(linear: Any, *names: str) -> None:
        """Stack several projections into one. The projection of the keys has no bias."""
        weights = [tensor(f"{name}.weight") for name in names]
        linear.weight = np.concatenate(weights) if len(weights) > 1 else weights[0]
        no_bias = np.zeros(len(weights[0]), np.float32)
        linear.bias = np.concatenate([no_bias if name.endswith("k_proj") else tensor(f"{name}.bias") for name in names])

    def set_attention(attention: Any, name: str, *groups: tuple[str, ...]) -> None:
        set_norm(attention.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(attention.linear, groups, strict=True):
            set_linear(linear, *(f"{name}.{projection}_proj" for projection in group))

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    set_linear(spec.encoder.conv1, "encoder.conv1")
    set_linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensor("decoder.embed_tokens.weight")
    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.position_encodings.encodings = tensor(f"{side}.embed_positions.weight")
        set_norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            set_attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"), ("out",))
            if side == "decoder":
                set_attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"), ("out",))
            set_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            set_linear(layer.ffn.linear_0, f"{name}.fc1")
            set_linear(layer.ffn.linear_1, f"{name}.fc2")

    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    # Older tokenizer files leave out the time stamps, which end the vocabulary.
    spec.register_vocabulary(
        [tokens.get(number, f"<|{(number - len(tokens)) * 0.02:.2f}|>") for number in range(config["vocab_size"])]
    )
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    return spec
