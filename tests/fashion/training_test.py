import tempfile
import unittest
from pathlib import Path

import numpy as np
from network import activations, gradients, make_network
from quantize import write_tflite


class TrainingTest(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)
        self.network = make_network(self.random)
        self.images = self.random.random((2, 28, 28, 1))  # float64, so that small differences are exact.
        self.labels = np.array([3, 7])

    def loss(self):
        logits = activations(self.network, self.images)[-1].reshape(2, -1)
        return np.mean(np.log(np.exp(logits).sum(axis=1)) - logits[[0, 1], self.labels])

    def test_gradients_match_finite_differences(self):
        slopes = gradients(self.network, self.images, self.labels)
        parameters = [(layer, name) for layer in self.network for name in ("weights", "bias")]
        for (layer, name), slope in zip(parameters, slopes, strict=True):
            before = self.loss()
            step = self.random.normal(0, 1e-8, slope.shape)
            setattr(layer, name, getattr(layer, name) + step)
            self.assertAlmostEqual(
                (self.loss() - before) / np.sum(slope * step), 1, 3, f"{layer.name} {name}"
            )

    def test_the_schema_accepts_the_quantized_model(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.tflite")
            write_tflite(self.network, self.images, path)
            self.assertEqual(path.read_bytes()[4:8], b"TFL3")


if __name__ == "__main__":
    unittest.main()
