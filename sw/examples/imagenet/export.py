"""Exports ImageNet classifiers from PyTorch to ONNX, and quantizes them with ONNX Runtime."""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import timm
import torch
from onnxruntime import InferenceSession, quantization
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from PIL import Image, ImageOps

NETWORKS = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "mobilenetv2": "mobilenetv2_100.ra_in1k",
}
PICTURE_SUFFIXES = (".jpeg", ".jpg", ".png")


class Calibration:
    """Hands ONNX Runtime's quantizer one picture after another."""

    def __init__(self, pictures: Iterable[Any]) -> None:
        self.feeds = ({"image": picture[None].numpy()} for picture in pictures)

    def get_next(self) -> dict[str, Any] | None:
        return next(self.feeds, None)


def load_pictures(paths: list[Path], model: Any) -> Any:
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return torch.stack([transform(ImageOps.exif_transpose(Image.open(p)).convert("RGB")) for p in paths])


def fit_normalizations(model: Any, pictures: Any) -> None:
    """Without statistics of their own, random weights let the activations die out after a few layers."""
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    with torch.no_grad():
        model.train()(pictures)


def computes_the_same(path: Path, model: Any, picture: Any) -> bool:
    try:
        (logits,) = InferenceSession(path).run(None, {"image": picture.numpy()})
    except Fail:
        return False
    return bool(torch.allclose(torch.from_numpy(logits), model(picture), atol=0.01))


def export(name: str, trained: bool, paths: list[Path], folder: Path) -> None:
    torch.manual_seed(0)
    model = timm.create_model(NETWORKS[name], pretrained=trained)
    pictures = load_pictures(paths, model)
    if not trained:
        fit_normalizations(model, pictures)

    as_float, as_int8 = folder / f"{name}.onnx", folder / f"{name}-int8.onnx"
    ports = {"input_names": ["image"], "output_names": ["logits"]}
    torch.onnx.export(model.eval(), (pictures[:1],), as_float, external_data=False, verbose=False, **ports)
    if not computes_the_same(as_float, model, pictures[:1]):
        as_float.unlink()
        raise SystemExit(f"{name} was exported wrongly, as onnxscript 0.5.6 does: install a later one")
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch) / "prepared.onnx"
        quantization.quant_pre_process(as_float, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(prepared, as_int8, Calibration(pictures), per_channel=True)
    print(f"Wrote {as_float} and {as_int8}, with {'trained' if trained else 'random'} weights")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder of photographs, which set the INT8 ranges")
    parser.add_argument("folder", type=Path, help="receives the models and classes.txt")
    choice: dict[str, Any] = {"nargs": "+", "choices": NETWORKS, "metavar": "NETWORK"}
    parser.add_argument("--only", default=NETWORKS, help=f"some of {', '.join(NETWORKS)}", **choice)
    parser.add_argument("--random", default=(), help="give these seeded random weights", **choice)
    arguments = parser.parse_args()

    paths = sorted(p for p in arguments.pictures.glob("*") if p.suffix.lower() in PICTURE_SUFFIXES)
    if not paths:
        raise SystemExit(f"{arguments.pictures} holds no PNG or JPEG files")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    classes = (text.split(",")[0] for text in timm.data.ImageNetInfo().label_descriptions())
    (arguments.folder / "classes.txt").write_text("\n".join(classes) + "\n", encoding="utf-8")
    for name in arguments.only:
        try:
            export(name, name not in arguments.random, paths, arguments.folder)
        except OSError as error:
            raise SystemExit(f"{name}: {error}\nWith --random {name}, it needs no download.") from error


if __name__ == "__main__":
    main()
